// Threads that talk through pipes and sockets replay, and no call is cut short.
// RUN: %cc %s -o %t && replays %t
// RUN: %t | grep -x ok
// RUN: %cc %s -D_FORTIFY_SOURCE=3 -o %t.2 && env SEEDS=4 replays %t.2
#include "Inputs/trace.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { Large = 300000 };
static char sent[Large], got[Large];
static volatile size_t one = 1;
static int ends[2], event, listener;
static struct sockaddr_un address = {AF_UNIX};
static socklen_t addressSize = sizeof(sa_family_t);

// Two threads write, and the third waits for them in each way that there is.
static void *messages(void *who) {
  char byte = (char)(long)who;
  if (byte != 'a') {
    for (int i = 0; i < 8; i++) {
      note(byte);
      EXPECT(write(ends[1], &byte, 1) == 1);
    }
    EXPECT(!eventfd_write(event, 1));
    return 0;
  }
  int epoll = epoll_create1(0);
  struct epoll_event ready = {EPOLLIN};
  epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &ready);
  for (int i = 0; i < 16; i++) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(ends[0], &set);
    if (i % 4 == 1)
      EXPECT(poll(&(struct pollfd){ends[0], POLLIN}, one, 20000) == 1);
    else if (i % 4 == 2)
      EXPECT(select(ends[0] + 1, &set, 0, 0, 0) == 1);
    else if (i % 4 == 3)
      EXPECT(epoll_wait(epoll, &ready, 1, -1) == 1);
    EXPECT(read(ends[0], &byte, one) == 1);
    note(byte - 'a' + 'A');
  }
  for (eventfd_t count, total = 0; total < 2; total += count)
    EXPECT(!eventfd_read(event, &count));
  EXPECT(poll(&(struct pollfd){ends[0], POLLIN}, 1, 1) == 0);
  return 0;
}

// More than a pipe holds, in one call, and then through streams.
static void *bulk(void *who) {
  if ((long)who == 'a') {
    struct iovec parts[] = {{sent, 10}, {sent, 0}, {sent + 10, Large - 10}};
    EXPECT(writev(ends[1], parts, 3) == Large);
    FILE *stream = fdopen(ends[1], "w");
    EXPECT(fwrite(sent, 1, Large, stream) == Large && !fclose(stream));
  } else if ((long)who == 'b') {
    FILE *stream = fdopen(ends[0], "r");
    for (int i = 0; i < 2; i++) {
      EXPECT(fread(got, 1, Large, stream) == Large);
      EXPECT(!memcmp(sent, got, Large));
      memset(got, 0, Large);
    }
    EXPECT(fgetc(stream) == EOF);
  }
  note((long)who);
  return 0;
}

static void *sockets(void *who) {
  if ((long)who == 'a') {
    int peer = accept(listener, 0, 0);
    EXPECT(recv(peer, got, Large * one, MSG_WAITALL) == Large);
    EXPECT(!memcmp(sent, got, Large));
    struct timeval limit = {0, 1000};
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    EXPECT(read(peer, got, 1) == -1 && errno == EAGAIN);
    close(peer);
  } else if ((long)who == 'b') {
    int peer = socket(AF_UNIX, SOCK_STREAM, 0);
    EXPECT(!connect(peer, (struct sockaddr *)&address, addressSize));
    EXPECT(send(peer, sent, Large, 0) == Large);
    char byte;
    EXPECT(recv(peer, &byte, 1, 0) == 0);
  }
  note((long)who);
  return 0;
}

int main(void) {
  uint32_t state = 1;
  for (int i = 0; i < 1000; i++)
    sent[i] = (char)((state = state * 1103515245 + 12345) >> 16);
  for (int i = 1000; i < Large; i += 1000)
    memcpy(sent + i, sent, 1000);
  EXPECT(!pipe(ends));
  event = eventfd(0, 0);
  together(messages), together(bulk);

  // With no name given, the kernel chooses an abstract one.
  listener = socket(AF_UNIX, SOCK_STREAM, 0);
  EXPECT(!bind(listener, (struct sockaddr *)&address, addressSize));
  addressSize = sizeof address;
  getsockname(listener, (struct sockaddr *)&address, &addressSize);
  EXPECT(!listen(listener, 1));
  together(sockets);
  return finish();
}
