;; Keeps a chain of objects alive on the garbage collector's heap.
(type $bytes (array (mut i8)))
(type $link (struct (field (ref $bytes)) (field (ref null $link))))
(func $scan (result i32) (local $chain (ref null $link)) (local $count i32)
  (loop $again
    (local.set $chain
      (struct.new $link (array.new $bytes (i32.const 1) (i32.const 262144)) (local.get $chain)))
    (local.set $count (i32.add (local.get $count) (i32.const 1)))
    (br_if $again (i32.lt_u (local.get $count) (i32.const 1024))))
  (call $nothing))
