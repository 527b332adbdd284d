/* What the program needs of MPI. Only the module links to it, so no other run pays for that. */
#pragma once

#include <stddef.h>

/* Any failure inside MPI ends the whole job. Calls come from the thread that called `start`. */
struct nestim_mpi {
  void (*start)(int* rank, int* size);
  void (*send)(int to, const char* bytes, size_t size);
  /* Waits for the next message from a rank and gives its size; `receive` then fetches it. */
  size_t (*await)(int from);
  void (*receive)(int from, char* bytes, size_t size);
  void (*finish)(void);
  void (*abort)(const char* cause);
};

#define NESTIM_MPI_SYMBOL "nestim_mpi_1"
