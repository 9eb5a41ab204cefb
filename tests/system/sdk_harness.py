"""The installed SDK, and the apps that the target sdk-projects builds against it alone."""

from harness import BIN

PREFIX = BIN.parent / "tests/sdk/the sdk"
PROJECT = BIN.parent / "tests/sdk/medians"
GAPS = PROJECT / "bin/gaps"
ALL_THREE = PROJECT / "bin/medians"

# The first occurrences of maximal prime gaps (OEIS A005250 and A002386).
PUBLISHED_GAPS = {
    1: 2, 2: 3, 4: 7, 6: 23, 8: 89, 14: 113, 18: 523, 20: 887, 22: 1129, 34: 1327, 36: 9551,
    44: 15683, 52: 19609, 72: 31397, 86: 155921, 96: 360653, 112: 370261, 114: 492113,
    118: 1349533, 132: 1357201, 148: 2010733, 154: 4652353, 180: 17051707, 210: 20831323,
    220: 47326693, 222: 122164747, 234: 189695659, 248: 191912783, 250: 387096133, 282: 436273009,
}
# OEIS A006880.
PUBLISHED_COUNTS = {10**7: 664579, 10**8: 5761455, 10**9: 50847534}


def published(end):
    lines = [f"gap {gap} after {prime}\n" for gap, prime in PUBLISHED_GAPS.items() if prime < end]
    return f"primes {PUBLISHED_COUNTS[end]}\n" + "".join(lines)


def medians(steps):
    cubes = [x**3 % 1009 for x in range(1, steps + 20001)]
    return "".join(f"{sorted(cubes[step:][:20001])[10000]}\n" for step in range(steps))
