;; Grows four memories to 12 MiB, each of which is under the limit alone.
(memory $a 0) (memory $b 0) (memory $c 0) (memory $d 0)
(func $scan (result i32)
  (drop (memory.grow $a (i32.const 192)))
  (drop (memory.grow $b (i32.const 192)))
  (drop (memory.grow $c (i32.const 192)))
  (drop (memory.grow $d (i32.const 192)))
  (call $nothing))
