;; Nests components so that the compiler has a billion instances to keep track of.
(component
  (component $c0
    (core module $empty)
    (core instance (instantiate $empty)) ;; x1000
  )
  (component $c1
    (alias outer 1 0 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (component $c2
    (alias outer 1 1 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (component $c3
    (alias outer 1 2 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (instance (instantiate $c3))
)
