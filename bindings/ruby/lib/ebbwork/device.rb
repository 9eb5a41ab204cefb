# frozen_string_literal: true

module Ebbwork
  # The CPU, or an OpenCL device, which is opened when an array first needs it.
  class Device
    LOCK = Mutex.new
    INFO_FORMAT = "iiJ" # ebbwork_device_info
    INFO_BYTES = [0, 0, 0].pack(INFO_FORMAT).bytesize
    private_constant :LOCK, :INFO_FORMAT, :INFO_BYTES

    # The number is that in `ebbwork devices`. It is nil for the CPU.
    attr_reader :number, :name

    class << self
      def all = LOCK.synchronize { @all ||= list.freeze }

      def find(choice)
        case choice
        when Device then choice
        when :cpu then CPU
        when :auto then all.any?(&:gpu?) ? find(:gpu) : CPU
        when :gpu then all.find(&:gpu?) || raise(ArgumentError, "no GPU has an OpenCL driver")
        else
          all.find { |device| device.number == choice } ||
            raise(ArgumentError, "#{choice.inspect} is not :cpu, :gpu, :auto or a device's number")
        end
      end

      private

      def list
        address = Fiddle::Pointer.malloc(Fiddle::SIZEOF_VOIDP, Fiddle::RUBY_FREE)
        count = Native.read(Fiddle::SIZEOF_SIZE_T, :list_devices, address).unpack1("J")
        count.times.map do |i|
          number, is_gpu, name = address.ptr[i * INFO_BYTES, INFO_BYTES].unpack(INFO_FORMAT)
          new(number, Fiddle::Pointer.new(name).to_s.force_encoding("UTF-8"), is_gpu != 0)
        end
      end
    end

    def initialize(number, name, is_gpu)
      @number = number
      @name = name.freeze
      @is_gpu = is_gpu
    end

    CPU = new(nil, "CPU", false)
    private_class_method :new

    def gpu? = @is_gpu

    # How often data has been copied to it or from it.
    def copies = Native.call(:device_copies, handle)

    def inspect = "#<Ebbwork::Device #{[number, name].compact.join(": ")}>"

    # :nodoc:
    def handle
      return if number.nil?

      LOCK.synchronize { @handle ||= Native.create(:device_open, number, free: :device_close) }
    end
  end
end
