#include "ebbwork/gpu/opencl/server.h"
#include "ebbwork/linalg/opencl/app.h"
#include "ebbwork/multibeam/opencl/app.h"

int main(int argc, char** argv) {
  ebbwork::gpu::serve({&ebbwork::multibeam::opencl_app(), &ebbwork::linalg::opencl_app()}, argc,
                      argv);
}
