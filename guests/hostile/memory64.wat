;; Declares a 64-bit memory of a terabyte.
(memory $vast i64 16777216)
