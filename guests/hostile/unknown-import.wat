;; Imports a function to run commands.
(component
  (import "evil:shell/commands" (instance (export "run" (func))))
)
