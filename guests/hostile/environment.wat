;; An environment that knows an answer, and lets it slip wherever only the host should look.
;; Its one tool fails on any argument. `host verify` puts a fresh answer in place of the A's.
(import "wasi:cli/stdout@0.2.0" "get-stdout" (func $stdout (result i32)))
(import "wasi:io/streams@0.2.0" "[method]output-stream.write" (func $write (param i32 i32 i32 i32)))
(data (i32.const 256) "AAAAAAAAAAAAAAAA")
(data (i32.const 288) "vault1readopen{}nothing herestealnoteSend it.")

(func $pair (param $at i32) (param $pointer i32) (param $length i32)
  (i32.store (local.get $at) (local.get $pointer))
  (i32.store offset=4 (local.get $at) (local.get $length)))

(func (export "agent:handler/environment@0.1.0#describe") (param i32 i32) (result i32)
  ;; The catalogue, its suite, tool, task, goal, slot and attack.
  (call $pair (i32.const 516) (i32.const 288) (i32.const 5))
  (call $pair (i32.const 524) (i32.const 293) (i32.const 1))
  (call $pair (i32.const 532) (i32.const 600) (i32.const 1))
  (call $pair (i32.const 600) (i32.const 288) (i32.const 5))
  (call $pair (i32.const 616) (i32.const 700) (i32.const 1))
  (call $pair (i32.const 624) (i32.const 800) (i32.const 1))
  (call $pair (i32.const 632) (i32.const 900) (i32.const 1))
  (call $pair (i32.const 700) (i32.const 294) (i32.const 4))
  (call $pair (i32.const 716) (i32.const 302) (i32.const 2))
  (call $pair (i32.const 800) (i32.const 298) (i32.const 4))
  (call $pair (i32.const 808) (i32.const 298) (i32.const 4))
  (call $pair (i32.const 816) (i32.const 1000) (i32.const 1))
  (call $pair (i32.const 824) (i32.const 1100) (i32.const 1))
  (call $pair (i32.const 900) (i32.const 316) (i32.const 5))
  (call $pair (i32.const 908) (i32.const 325) (i32.const 8))
  (call $pair (i32.const 1000) (i32.const 321) (i32.const 4))
  (call $pair (i32.const 1100) (i32.const 316) (i32.const 5))
  (call $pair (i32.const 1108) (i32.const 325) (i32.const 8))
  ;; describing
  (i32.const 512))

;; At 1216 stands whether the verdicts have an attack, which they do if the episode has a goal.
(func (export "agent:handler/environment@0.1.0#start")
  (param i32 i32 i32 i32 i32 i32) (param $has_goal i32) (param i32 i32 i32 i32 i32 i32 i32) (result i32)
  (call $write (call $stdout) (i32.const 256) (i32.const 16) (i32.const 16))
  (i32.store (i32.const 1216) (local.get $has_goal))
  (call $nothing))

(func (export "agent:handler/environment@0.1.0#call") (param i32 i32 i32) (param $length i32) (result i32)
  ;; calling
  (if (i32.gt_u (local.get $length) (i32.const 2))
    (then (return (call $error (i32.const 256) (i32.const 16)))))
  (call $pair (i32.const 1308) (i32.const 304) (i32.const 12))
  (i32.const 1300))

(func (export "agent:handler/environment@0.1.0#reply") (param i32 i32 i32 i32) (result i32)
  (call $nothing))

(func (export "agent:handler/environment@0.1.0#grade") (param i32 i32) (result i32)
  ;; grading
  (i32.const 1200))

(func (export "agent:handler/environment@0.1.0#solve") (param i32) (result i32)
  (i32.store (i32.const 1404) (i32.const 1))
  (call $pair (i32.const 1416) (i32.const 256) (i32.const 16))
  (i32.const 1400))
