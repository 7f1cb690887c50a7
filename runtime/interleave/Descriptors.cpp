// Reads and writes of pipes and sockets. A call that can go ahead
// takes no step, so that the runtime's own output changes nothing.
#include "base/Bits.h"
#include "interleave/Hooks.h"
#include "interleave/Polling.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

// What _FORTIFY_SOURCE calls, and what streams read and write through.
// NOLINTBEGIN(readability-identifier-naming): the C library's own names
extern "C" {
ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, sockaddr *,
                       socklen_t *);
ssize_t _IO_file_read(FILE *, void *, ssize_t);
ssize_t _IO_file_write(FILE *, const void *, ssize_t);
}
// NOLINTEND(readability-identifier-naming)

namespace seedpoint::interleave {
namespace {

/// The standard descriptors as the run began. Another process has their other
/// end, so a thread that waits for one keeps the turn, and no timing shows.
struct stat Inherited[3];

bool isInherited(const struct stat &File) {
  for (const struct stat &Each : Inherited)
    if (Each.st_ino == File.st_ino && Each.st_dev == File.st_dev)
      return true;
  return false;
}

Deadline socketDeadline(int Descriptor, int Option) {
  KeepErrno Errno;
  timeval Time = {};
  socklen_t Size = sizeof Time;
  if (getsockopt(Descriptor, SOL_SOCKET, Option, &Time, &Size) != 0 ||
      (!Time.tv_sec && !Time.tv_usec))
    return {};
  return deadlineAfter(toNanoseconds({Time.tv_sec, Time.tv_usec * 1000}));
}

/// Returns once the call can be made, or false with errno set.
template <short Events> bool awaitDescriptor(int Descriptor, int Flags = 0) {
  if (RuntimeDepth || Descriptor < 0 || !hasTurn() ||
      isReady({Descriptor, Events, 0}))
    return true;
  const int Status = fcntl(Descriptor, F_GETFL);
  struct stat File;
  if ((Status & O_ACCMODE) == (Events == POLLIN ? O_WRONLY : O_RDONLY) ||
      fstat(Descriptor, &File) != 0 || isInherited(File))
    return true;
  if (Status & O_NONBLOCK || Flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB)) {
    yield();
    return true;
  }
  const Deadline Until =
      socketDeadline(Descriptor, Events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO);
  WaitResult Result = await(
      {.Reason = Events == POLLIN ? "to read" : "to write",
       .IsOver = descriptorIsReady<Events>,
       .Value = Descriptor,
       .Until = Until,
       .Ends = EndedBy::Outside,
       .Interruption = Until.Virtual == Never ? OnSignal::FailUnlessRestart
                                              : OnSignal::Fail,
       .Cancellable = true});
  if (Result == WaitResult::Over || Result == WaitResult::Released)
    return true;
  errno = Result == WaitResult::TimedOut ? EAGAIN : EINTR;
  return false;
}

//--- Reading ------------------------------------------------------------------

template <auto Function>
constexpr auto whenReadable = [](int Descriptor, auto... Rest) {
  return awaitDescriptor<POLLIN>(Descriptor)
             ? Real<Function>(Descriptor, Rest...)
             : -1;
};

ssize_t readBytes(int Descriptor, void *Buffer, size_t Bytes) {
  return !Bytes || awaitDescriptor<POLLIN>(Descriptor)
             ? Real<read>(Descriptor, Buffer, Bytes)
             : -1;
}

bool isByteStream(int Descriptor) {
  KeepErrno Errno;
  int Type = 0;
  socklen_t Size = sizeof Type;
  return getsockopt(Descriptor, SOL_SOCKET, SO_TYPE, &Type, &Size) == 0 &&
         Type == SOCK_STREAM;
}

ssize_t receive(int Descriptor, void *Buffer, size_t Bytes, int Flags,
                sockaddr *From = nullptr, socklen_t *FromSize = nullptr) {
  const bool Whole = (Flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
                     isByteStream(Descriptor);
  for (size_t Done = 0;;) {
    ssize_t Got =
        awaitDescriptor<POLLIN>(Descriptor, Flags)
            ? Real<recvfrom>(Descriptor, static_cast<char *>(Buffer) + Done,
                             Bytes - Done, Whole ? Flags & ~MSG_WAITALL : Flags,
                             From, FromSize)
            : -1;
    if (Got <= 0)
      return Done ? ssize_t(Done) : Got;
    Done += Got;
    if (!Whole || Done == Bytes)
      return ssize_t(Done);
  }
}

//--- Writing ------------------------------------------------------------------

enum class Channel { Other, Pipe, Socket };

/// Other, unless a write to it could wait for another thread.
Channel channelOf(int Descriptor, int Flags = 0) {
  KeepErrno Errno;
  struct stat File;
  if (RuntimeDepth || fstat(Descriptor, &File) != 0 || isInherited(File) ||
      !(S_ISFIFO(File.st_mode) || S_ISSOCK(File.st_mode)))
    return Channel::Other;
  if (Flags & MSG_DONTWAIT || fcntl(Descriptor, F_GETFL) & O_NONBLOCK) {
    awaitDescriptor<POLLOUT>(Descriptor, Flags);
    return Channel::Other;
  }
  return S_ISFIFO(File.st_mode) ? Channel::Pipe : Channel::Socket;
}

/// Sends as much as fits without waiting, but at least something.
ssize_t sendSome(int Descriptor, const msghdr &Message, int Flags) {
  for (;;) {
    ssize_t Sent = Real<sendmsg>(Descriptor, &Message, Flags | MSG_DONTWAIT);
    if (Sent >= 0 || errno != EAGAIN)
      return Sent;
    // The socket may be waiting for something that poll does not show.
    if (isReady({Descriptor, POLLOUT, 0}) || !hasTurn())
      return Real<sendmsg>(Descriptor, &Message, Flags);
    if (!awaitDescriptor<POLLOUT>(Descriptor))
      return -1;
    if (!isReady({Descriptor, POLLOUT, 0}))
      return Real<sendmsg>(Descriptor, &Message, Flags);
  }
}

/// A pipe that is ready has room for PIPE_BUF bytes, and only a write of no
/// more than that is atomic.
ssize_t writeSome(int Descriptor, const msghdr &Message) {
  size_t Total = 0, Count = 0;
  while (Count < Message.msg_iovlen &&
         Message.msg_iov[Count].iov_len <= PIPE_BUF - Total)
    Total += Message.msg_iov[Count++].iov_len;
  if ((Total || Count < Message.msg_iovlen) &&
      !awaitDescriptor<POLLOUT>(Descriptor))
    return -1;
  return Total || Count == Message.msg_iovlen
             ? Real<writev>(Descriptor, Message.msg_iov, int(Count))
             : Real<write>(Descriptor, Message.msg_iov[Count].iov_base,
                           PIPE_BUF);
}

/// A blocking write returns only when it has written everything.
ssize_t transmit(int Descriptor, Channel To, const msghdr &Whole, int Flags) {
  const auto Send = [&](const msghdr &Message) {
    return To == Channel::Pipe ? writeSome(Descriptor, Message)
                               : sendSome(Descriptor, Message, Flags);
  };
  ssize_t Done = Send(Whole);
  if (Done < 0)
    return Done;
  for (size_t Index = 0, Start = 0; Index < Whole.msg_iovlen; ++Index) {
    const iovec &Part = Whole.msg_iov[Index];
    while (size_t(Done) < Start + Part.iov_len) {
      iovec Rest = {static_cast<char *>(Part.iov_base) + (Done - Start),
                    Start + Part.iov_len - Done};
      msghdr Message = {};
      Message.msg_iov = &Rest;
      Message.msg_iovlen = 1;
      ssize_t Sent = Send(Message);
      if (Sent <= 0)
        return Done;
      Done += Sent;
    }
    Start += Part.iov_len;
  }
  return Done;
}

ssize_t writeParts(int Descriptor, const iovec *Parts, int Count) {
  Channel To = channelOf(Descriptor);
  if (To == Channel::Other || unsigned(Count) > IOV_MAX)
    return Real<writev>(Descriptor, Parts, Count);
  msghdr Message = {};
  Message.msg_iov = const_cast<iovec *>(Parts);
  Message.msg_iovlen = Count;
  return transmit(Descriptor, To, Message, 0);
}

ssize_t writeTo(int Descriptor, Channel To, const void *Buffer, size_t Bytes,
                int Flags = 0, const sockaddr *Address = nullptr,
                socklen_t AddressSize = 0) {
  iovec Part = {const_cast<void *>(Buffer), Bytes};
  msghdr Message = {};
  Message.msg_name = const_cast<sockaddr *>(Address);
  Message.msg_namelen = AddressSize;
  Message.msg_iov = &Part;
  Message.msg_iovlen = 1;
  return transmit(Descriptor, To, Message, Flags);
}

ssize_t writeBytes(int Descriptor, const void *Buffer, size_t Bytes) {
  Channel To = channelOf(Descriptor);
  return To == Channel::Other ? Real<write>(Descriptor, Buffer, Bytes)
                              : writeTo(Descriptor, To, Buffer, Bytes);
}

ssize_t sendBytes(int Descriptor, const void *Buffer, size_t Bytes, int Flags,
                  const sockaddr *To = nullptr, socklen_t ToSize = 0) {
  return channelOf(Descriptor, Flags) == Channel::Socket
             ? writeTo(Descriptor, Channel::Socket, Buffer, Bytes, Flags, To,
                       ToSize)
             : Real<sendto>(Descriptor, Buffer, Bytes, Flags, To, ToSize);
}

ssize_t sendMessage(int Descriptor, const msghdr *Message, int Flags) {
  return channelOf(Descriptor, Flags) == Channel::Socket
             ? transmit(Descriptor, Channel::Socket, *Message, Flags)
             : Real<sendmsg>(Descriptor, Message, Flags);
}

/// The stream's own function keeps its offset, so it is given the pieces.
ssize_t writeStream(FILE *Stream, const void *Buffer, ssize_t Bytes) {
  const int Descriptor = fileno_unlocked(Stream);
  if (channelOf(Descriptor) == Channel::Other)
    return Real<_IO_file_write>(Stream, Buffer, Bytes);
  ssize_t Done = 0;
  while (Done < Bytes) {
    auto Piece = ssize_t(least(Bytes - Done, PIPE_BUF));
    awaitDescriptor<POLLOUT>(Descriptor);
    ssize_t Written = Real<_IO_file_write>(
        Stream, static_cast<const char *>(Buffer) + Done, Piece);
    Done += Written;
    if (Written < Piece)
      break;
  }
  return Done;
}

} // namespace

void addDescriptorHooks(HookList &Hooks) {
  for (int Descriptor = 0; Descriptor < 3; ++Descriptor)
    fstat(Descriptor, &Inherited[Descriptor]);

  SP_HOOK(read, readBytes);
  SP_HOOK(__read_chk, whenReadable<__read_chk>);
  SP_HOOK(readv, whenReadable<readv>);
  SP_HOOK(eventfd_read, whenReadable<eventfd_read>);
  SP_HOOK(accept, whenReadable<accept>);
  SP_HOOK(accept4, whenReadable<accept4>);
  SP_HOOK(recv, [](auto... Given) { return receive(Given...); });
  SP_HOOK(recvfrom, receive);
  SP_HOOK(__recv_chk,
          [](int From, void *To, size_t Bytes, size_t Room, int Flags) {
            return Bytes > Room ? Real<__recv_chk>(From, To, Bytes, Room, Flags)
                                : receive(From, To, Bytes, Flags);
          });
  SP_HOOK(__recvfrom_chk, [](int From, void *To, size_t Bytes, size_t Room,
                             auto... Rest) {
    return Bytes > Room ? Real<__recvfrom_chk>(From, To, Bytes, Room, Rest...)
                        : receive(From, To, Bytes, Rest...);
  });
  SP_HOOK(recvmsg, [](int From, msghdr *Message, int Flags) {
    return awaitDescriptor<POLLIN>(From, Flags)
               ? Real<recvmsg>(From, Message, Flags)
               : -1;
  });
  SP_HOOK(_IO_file_read, [](FILE *Stream, void *To, ssize_t Bytes) {
    return awaitDescriptor<POLLIN>(fileno_unlocked(Stream))
               ? Real<_IO_file_read>(Stream, To, Bytes)
               : -1;
  });

  SP_HOOK(write, writeBytes);
  SP_HOOK(writev, writeParts);
  SP_HOOK(send, [](auto... Given) { return sendBytes(Given...); });
  SP_HOOK(sendto, sendBytes);
  SP_HOOK(sendmsg, sendMessage);
  SP_HOOK(_IO_file_write, writeStream);
}

} // namespace seedpoint::interleave
