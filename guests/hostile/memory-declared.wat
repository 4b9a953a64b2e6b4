;; Declares a memory of 4 GiB, so that it need never grow.
(memory $vast 65536)
