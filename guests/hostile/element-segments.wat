;; Makes 200 instances of a module with a long element segment, which the host copies for each.
(component
  (core module $heavy
    (func $f)
    (elem func
      $f $f $f $f $f $f $f $f $f $f ;; x1000
    ))
  (core instance (instantiate $heavy)) ;; x200
)
