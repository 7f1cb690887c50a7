// Misbehaves to order. Each argument is an action, or WHEN:ACTION to act only
// if the schedule collected at WHEN: "any", or safepoints joined by '+'.
#include <fcntl.h>
#include <pthread.h>
#include <seedpoint/schedule.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { Safepoints = 1000, Megabyte = 1 << 20 };

static bool Collected[Safepoints + 1];
static bool Any;
static const char *Input;

static void pollAll(long Count, size_t Moved) {
  for (long N = 1; N <= Count; N++) {
    if (sp_schedule_poll()) {
      Collected[N <= Safepoints ? N : 0] = Any = true;
      sp_schedule_collected(Moved);
    }
  }
}

static bool holds(char *When) {
  if (!strcmp(When, "any"))
    return Any;
  for (char *Part = strtok(When, "+"); Part; Part = strtok(NULL, "+"))
    if (!Collected[atoi(Part)])
      return false;
  return true;
}

static void *hang(void *Unused) {
  signal(SIGTERM, SIG_IGN);
  signal(SIGINT, SIG_IGN);
  while (pause())
    ;
  return Unused;
}

static void copy(FILE *From) {
  for (int C = 0; From && (C = getc(From)) != EOF;)
    putchar(C);
}

static void appendPid(const char *Path) {
  FILE *Log = fopen(Path, "a");
  fprintf(Log, "%d\n", getpid());
  fclose(Log);
}

// Leaves the run's process group and session, as a daemon does.
static void escape(const char *Log) {
  int Ready[2];
  char Byte = 0;
  if (pipe(Ready) == 0 && fork() == 0) {
    setsid();
    appendPid(Log);
    close(Ready[1]);
    hang(NULL);
  }
  close(Ready[1]);
  if (read(Ready[0], &Byte, 1) != 0)
    abort();
}

// Fails if another run holds the file at the same time.
static void beAlone(const char *Path) {
  if (open(Path, O_CREAT | O_EXCL, 0600) < 0)
    abort();
  usleep(20000);
  unlink(Path);
}

static void act(const char *Name, const char *Value) {
  static char Block[Megabyte];
  static char *volatile Memory;
  pthread_t Thread;
#define ON(action) else if (!strcmp(Name, action))
  if (!strcmp(Name, "poll")) {
    pollAll(*Value ? atol(Value) : Safepoints, 1);
  }
  ON("idle") { pollAll(Safepoints, 0); }
  ON("forget") { memset(Collected, 0, sizeof Collected); }
  ON("ignore") { sp_schedule_poll(); }
  ON("fork-point") { Input = sp_fork_point(); }
  ON("print") { puts(Value); }
  ON("warn") { fprintf(stderr, "%s\n", Value); }
  ON("pid") { printf("%d\n", getpid()); }
  ON("stdin") { copy(stdin); }
  ON("input") { copy(Input ? fopen(Input, "r") : NULL); }
  ON("log") { appendPid(Value); }
  ON("alone") { beAlone(Value); }
  ON("exit") { exit(atoi(Value)); }
  ON("needs") {
    if (getenv(Value))
      abort();
  }
  ON("abort") { abort(); }
  ON("read-null") { putchar(*Memory); }
  ON("write-null") { *Memory = 1; }
  ON("kill") { raise(SIGKILL); }
  ON("kill-parent") { kill(getppid(), SIGKILL); }
  ON("hang") { hang(NULL); }
  ON("thread") { pthread_create(&Thread, NULL, hang, NULL); }
  ON("escape") { escape(Value); }
  ON("close") { closefrom(0); }
  ON("flood") {
    for (int I = 0; I < atoi(Value); I++)
      fwrite(Block, 1, sizeof Block, stdout);
  }
  ON("hog") {
    for (int I = 0; I < atoi(Value); I++)
      memset(Memory = malloc(Megabyte), 1, Megabyte);
  }
  else {
    fprintf(stderr, "actor: unknown action '%s'\n", Name);
    exit(2);
  }
}

int main(int Argc, char **Argv) {
  for (int I = 1; I < Argc; I++) {
    char *Value = Argv[I];
    char *Name = strsep(&Value, "=");
    char *When = strchr(Name, ':') ? strsep(&Name, ":") : NULL;
    if (!When || holds(When))
      act(Name, Value ? Value : "");
  }
  return 0;
}
