#ifdef FOREIGN
long foreign_step(long count) { return count + 1; }
#else
long own_step(long count) { return count + 1; }
#endif
