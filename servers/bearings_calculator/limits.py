"""What one calculation may use.

flint's calls cannot be interrupted, and end the process when memory runs out. So the sizes below keep any single
call to a fraction of a second, and the clock is read between calls.
"""

CHARACTERS = 100_000
CHAIN_OPERATORS = 2_500
BRACKET_DEPTH = 100
DIGITS = 5_000
SECONDS = 2
KEPT_BYTES = 80 * 2**20  # In lists and variables.
EXACT_BITS = 2**19  # A larger numerator or denominator, of over 157,000 digits, goes on as a ball.
PRECISION_BITS = 2**16
SLOW_FUNCTION_BITS = 21_500  # For gamma and erf, whose cost grows fastest with precision.
EXPONENT_BITS = 400  # A ball lies below 2^(2^400), which leaves room for 10^10^100.
