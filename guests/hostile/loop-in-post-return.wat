;; Answers, and then loops while it cleans up.
(func $post_return (param i32) (loop $again (br $again)))
