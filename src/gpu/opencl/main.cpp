#include "src/apps/linalg/opencl/app.h"
#include "src/apps/multibeam/opencl/app.h"
#include "src/gpu/opencl/server.h"

int main(int argc, char** argv) {
  ebbwork::gpu::serve({&ebbwork::multibeam::opencl_app(), &ebbwork::linalg::opencl_app()}, argc,
                      argv);
}
