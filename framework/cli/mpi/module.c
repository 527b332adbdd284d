#include "module.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static void abort_job(const char* cause) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  fprintf(stderr, "error: rank %d: %s\n", rank, cause);
  MPI_Abort(MPI_COMM_WORLD, 2);
}

/* MPI's own waiting spins, on a core that a working rank could use. */
static void doze(void) {
  const struct timespec pause = {.tv_nsec = 100000};
  nanosleep(&pause, NULL);
}

static void start(int* rank, int* size) {
  int granted = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void send_to(int to, const char* bytes, size_t size) {
  if (size > INT_MAX) abort_job("its results exceed the 2 GiB of one message");
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(bytes, (int)size, MPI_BYTE, to, 0, MPI_COMM_WORLD, &request);
  for (int sent = 0; MPI_Request_get_status(request, &sent, MPI_STATUS_IGNORE), !sent;) doze();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static size_t await(int from) {
  MPI_Status status;
  for (int came = 0; MPI_Iprobe(from, 0, MPI_COMM_WORLD, &came, &status), !came;) doze();
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  return (size_t)size;
}

static void receive(int from, char* bytes, size_t size) {
  MPI_Recv(bytes, (int)size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void finish(void) { MPI_Finalize(); }

const struct nestim_mpi nestim_mpi_1 = {start, send_to, await, receive, finish, abort_job};
