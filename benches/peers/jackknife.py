"""The cluster jackknife t-test with NumPy and SciPy, as in `ablate compare`.

Usage: python jackknife.py WITHOUT.csv WITH.csv
Install: pip install scipy
"""

import sys

import numpy as np
from scipy.stats import t


def main(*paths: str) -> None:
    """Print the two-sided p-value."""
    without, with_ = (np.loadtxt(path, delimiter=",", skiprows=1) for path in paths)
    groups = np.unique(without[:, 2], return_inverse=True)[1]
    sums, sizes = np.bincount(groups, with_[:, 1] - without[:, 1]), np.bincount(groups)
    leave_out_deltas = (sums.sum() - sums) / (sizes.sum() - sizes)
    standard_error = np.sqrt((len(sums) - 1) * leave_out_deltas.var())
    sys.stdout.write(f"{2 * t.sf(abs(sums.sum() / sizes.sum()) / standard_error, len(sums) - 1)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
