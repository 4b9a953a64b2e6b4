;; Nests components so that the compiler has 10^12 empty ones to expand.
(component
  (component $c0)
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
  (component $c4
    (alias outer 1 3 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (component $c5
    (alias outer 1 4 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (component $c6
    (alias outer 1 5 (component $inner))
    (instance (instantiate $inner)) ;; x100
  )
  (instance (instantiate $c6))
)
