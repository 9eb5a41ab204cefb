#include "ebbwork/multibeam/app.h"

int main(int argc, char** argv) {
  ebbwork::dispatcher::serve({&ebbwork::multibeam::app()}, argc, argv);
}
