// The commands that run programs under schedules, or read what they wrote. Each
// takes the words after its name, and returns an exit status or throws.
#ifndef SEEDPOINT_COMMANDS_H
#define SEEDPOINT_COMMANDS_H

namespace seedpoint::tool {

int sweepCommand(int Argc, char **Argv);
int shrinkCommand(int Argc, char **Argv);
int runCommand(int Argc, char **Argv);
int replayCommand(int Argc, char **Argv);
int mergeCommand(int Argc, char **Argv);
int reportCommand(int Argc, char **Argv);
int heapCommand(int Argc, char **Argv);

} // namespace seedpoint::tool

#endif
