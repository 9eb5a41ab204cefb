# frozen_string_literal: true

require_relative "ebbwork/native"
require_relative "ebbwork/device"
require_relative "ebbwork/traced_number"
require_relative "ebbwork/math"
require_relative "ebbwork/tracer"
require_relative "ebbwork/array"
require_relative "ebbwork/matrix"

# Arrays and matrices that sort, scan, reduce and multiply on a CPU or a GPU.
module Ebbwork
  VERSION = Native.call(:version).to_s.freeze

  class << self
    # The OpenCL devices that can be used, from the largest GPU to any runtimes for the CPU.
    def devices = Device.all

    # The device of the arrays that are made without one.
    def device = @device || Device::CPU

    # It may be :cpu, :gpu, :auto for a GPU if there is one, a Device, or a device's number.
    def device=(choice)
      @device = Device.find(choice)
    end
  end
end
