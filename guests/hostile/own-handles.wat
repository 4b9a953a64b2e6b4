;; Makes handles to a resource of its own, which the host tracks though no host function is called.
(component
  (type $thing (resource (rep i32)))
  (core func $new (canon resource.new $thing))
  (core module $hoarder
    (import "" "new" (func $new (param i32) (result i32)))
    (func $start
      (loop $again (br_if $again (i32.lt_u (call $new (i32.const 0)) (i32.const 50000)))))
    (start $start))
  (core instance (instantiate $hoarder (with "" (instance (export "new" (func $new))))))
)
