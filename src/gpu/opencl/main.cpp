#include "ebbwork/gpu/opencl/server.h"
#include "ebbwork/multibeam/opencl/app.h"

int main(int argc, char** argv) {
  ebbwork::gpu::serve({&ebbwork::multibeam::opencl_app()}, argc, argv);
}
