// The empty program, for the cost of starting the runtime.
int main(void) { return 0; }
