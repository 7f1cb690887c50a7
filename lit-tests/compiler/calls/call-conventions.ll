; Guaranteed tail calls, other conventions and wide scalar results.
; RUN: %run_ir_case %t 65 %s
declare void @may_collect()

define tailcc i64 @count(ptr addrspace(1) %p, i64 %left) noinline {
  %done = icmp eq i64 %left, 0
  br i1 %done, label %exit, label %again
again:
  %fewer = sub i64 %left, 1
  %r = tail call tailcc i64 @count(ptr addrspace(1) %p, i64 %fewer)
  ret i64 %r
exit:
  call void @may_collect()
  %v = load i64, ptr addrspace(1) %p
  ret i64 %v
}

define fastcc i128 @wide(i64 %x) noinline {
  call void @may_collect()
  %w = zext i64 %x to i128
  %high = shl i128 %w, 64
  ret i128 %high
}

define i64 @run(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) {
  %w = call fastcc i128 @wide(i64 %n)
  %v = call tailcc i64 @count(ptr addrspace(1) %a, i64 1000)
  %high = lshr i128 %w, 64
  %one = trunc i128 %high to i64
  %sum = add i64 %v, %one
  ret i64 %sum
}
