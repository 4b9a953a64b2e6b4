;; An MCP server that writes its next argument after each message, and its last one from then on.
;; An argument that starts with ! spins, with ~ is written without end, and with . ends the server.
(import "agent:handler/mcp-stdio@0.1.0" "receive" (func $receive (param i32)))
(import "agent:handler/mcp-stdio@0.1.0" "send" (func $send (param i32 i32)))
(global $top (mut i32) (i32.const 4096))
(data (i32.const 256) "\n")
(func $realloc (param i32 i32 i32) (param $size i32) (result i32)
  (call $grow (i32.add (i32.shr_u (local.get $size) (i32.const 16)) (i32.const 1)))
  (global.get $top)
  (global.set $top (i32.and (i32.add (i32.add (global.get $top) (local.get $size)) (i32.const 7)) (i32.const -8))))
(func (export "agent:handler/mcp-server@0.1.0#serve") (param $next i32) (param $left i32) (result i32)
  (local $text i32) (local $sign i32)
  (loop $listen
    (call $receive (i32.const 16))
    (br_if $listen (i32.eqz (i32.load8_u (i32.const 16))))
    (local.set $text (i32.load (local.get $next)))
    (local.set $sign (i32.load8_u (local.get $text)))
    (loop $spin (br_if $spin (i32.eq (local.get $sign) (i32.const 33))))
    (if (i32.eq (local.get $sign) (i32.const 46)) (then (return (call $nothing))))
    (loop $flood
      (call $send (local.get $text) (i32.load offset=4 (local.get $next)))
      (br_if $flood (i32.eq (local.get $sign) (i32.const 126))))
    (call $send (i32.const 256) (i32.const 1))
    (if (i32.gt_u (local.get $left) (i32.const 1)) (then
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
      (local.set $next (i32.add (local.get $next) (i32.const 8)))))
    (br $listen))
  (unreachable))
