;; Uses the component model's async tasks, which can wait where no fuel burns.
(component
  (core func (canon waitable-set.new))
)
