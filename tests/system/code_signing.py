"""BOINC's code signing, with a throwaway key, so that a test project can send executables."""

import hashlib
import secrets

KEY_BYTES = 128
EXPONENT = 65537


def random_prime():
    bits = 4 * KEY_BYTES
    while True:
        candidate = secrets.randbits(bits) | 3 << bits - 2 | 1
        if candidate % EXPONENT != 1 and all(pow(a, candidate - 1, candidate) == 1 for a in (2, 3)):
            return candidate


def hex_block(*numbers):
    digits = "".join(number.to_bytes(KEY_BYTES, "big").hex() for number in numbers)
    return "".join(digits[at:][:64] + "\n" for at in range(0, len(digits), 64)) + ".\n"


class SigningKey:
    def __init__(self):
        p, q = random_prime(), random_prime()
        self.modulus = p * q
        self.secret = pow(EXPONENT, -1, (p - 1) * (q - 1))

    def public_element(self):
        key = hex_block(self.modulus, EXPONENT)
        return f"<code_sign_key>\n{8 * KEY_BYTES}\n{key}</code_sign_key>"

    def signature_element(self, data):
        """RSA with PKCS #1 padding, over the MD5 digest as text."""
        digest = hashlib.md5(data, usedforsecurity=False).hexdigest().encode()
        padded = int.from_bytes(b"\1" + (b"\0" + digest).rjust(KEY_BYTES - 2, b"\xff"), "big")
        signature = hex_block(pow(padded, self.secret, self.modulus))
        return f"<file_signature>\n{signature}</file_signature>"
