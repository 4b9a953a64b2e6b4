;; Declares 90 memories, each of which takes gigabytes of address space.
(memory 0) ;; x90
