// The stubs that each processor makes in the same way, from its STUB macro. Its
// last argument says whether arguments on the stack are copied.
STUB sp_call_stack, seedpointBeginCall, seedpointEndCall, 1

  .globl seedpointCallbacksBegin, seedpointCallbacksEnd
  .hidden seedpointCallbacksBegin, seedpointCallbacksEnd
seedpointCallbacksBegin:
STUB sp_callback, seedpointBeginCallback, seedpointEndCallback, 0
STUB sp_callback_stack, seedpointBeginCallback, seedpointEndCallback, 1
seedpointCallbacksEnd:
