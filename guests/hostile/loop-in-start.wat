;; Loops in its start function, before any export is called.
(func $start (loop $again (br $again)))
(start $start)
