// The program's half of the protocol in results/Protocol.h.
#ifndef SEEDPOINT_RUN_FORKSERVER_H
#define SEEDPOINT_RUN_FORKSERVER_H

namespace seedpoint::run {

/// False if nobody is listening on the socket.
bool greetSupervisor(int Socket);

/// Forks a run for each request. Returns only in a run, whose environment,
/// standard descriptors and result file are then in place.
void serveForks(int Socket);

} // namespace seedpoint::run

#endif
