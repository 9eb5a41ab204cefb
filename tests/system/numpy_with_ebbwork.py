"""A pytest plugin that puts ebbwork's functions in the place of NumPy's, and counts their calls."""

import collections

import ebbwork.linalg
import numpy.linalg

NAMES = ["eig", "eigh", "eigvals", "eigvalsh", "inv", "solve"]
calls = collections.Counter()


def counted(name):
    def function(*arguments, **keywords):
        calls[name] += 1
        return getattr(ebbwork.linalg, name)(*arguments, **keywords)

    return function


# NumPy's other functions, such as matrix_power, find these in the inner module.
for module in (numpy.linalg, numpy.linalg.linalg):
    for name in NAMES:
        setattr(module, name, counted(name))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"called: {' '.join(sorted(calls))}")
