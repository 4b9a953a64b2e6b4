;; Makes 1,600 instances from a few bytes, by nesting components.
(component
  (component $forty
    (core module $empty (global (mut i32) (i32.const 0)))
    (core instance (instantiate $empty)) ;; x40
  )
  (instance (instantiate $forty)) ;; x40
)
