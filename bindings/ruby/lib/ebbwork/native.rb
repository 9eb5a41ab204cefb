# frozen_string_literal: true

require "fiddle"

module Ebbwork
  # A failure that is not due to an argument, such as a fault of the device.
  class Error < StandardError; end

  # The functions of ebbwork.h, by their names without the prefix. Other threads run during a call.
  module Native
    LIBRARY = Fiddle.dlopen(File.join(__dir__, "libebbwork.so.1"))

    # The type of each function's result, and then those of its arguments.
    FUNCTIONS = {
      version: %i[voidp],
      last_error: %i[voidp],
      list_devices: %i[int voidp voidp],
      device_open: %i[int int voidp],
      device_close: %i[void voidp],
      device_copies: %i[int64_t voidp],
      array_create: %i[int voidp int size_t voidp voidp],
      array_free: %i[void voidp],
      array_read: %i[int voidp size_t size_t voidp],
      array_sort: %i[int voidp const_string voidp],
      array_scan: %i[int voidp const_string voidp],
      array_reduce: %i[int voidp const_string voidp voidp],
      array_multiply: %i[int voidp voidp size_t size_t size_t voidp]
    }.to_h do |name, (result, *arguments)|
      [name, Fiddle::Function.new(LIBRARY["ebbwork_#{name}"], arguments, result)]
    end.freeze

    ERRORS = { 1 => ArgumentError, 2 => NoMemoryError }.freeze

    NOTE_MEMORY = Fiddle::Function.new(Fiddle::Handle::DEFAULT["rb_gc_adjust_memory_usage"],
                                       [:ssize_t], :void, need_gvl: true)

    module_function

    def call(name, *arguments) = FUNCTIONS.fetch(name).call(*arguments)

    # For a function that returns an error code.
    def run(name, *arguments)
      code = call(name, *arguments)
      raise ERRORS.fetch(code, Error), call(:last_error).to_s unless code.zero?
    end

    # For one that also writes that many bytes to its last argument. It returns those.
    def read(bytes, name, *arguments)
      output = Fiddle::Pointer.malloc(bytes + 1, Fiddle::RUBY_FREE)
      run(name, *arguments, output)
      output.to_str(bytes)
    end

    # For one that makes an object. The garbage collector frees that by calling `free`.
    def create(name, *arguments, free:)
      address = read(Fiddle::SIZEOF_VOIDP, name, *arguments).unpack1("J")
      Fiddle::Pointer.new(address, 0, FUNCTIONS.fetch(free))
    end

    # The garbage collector cannot see the library's memory, and would otherwise run too seldom.
    def note_memory(bytes) = NOTE_MEMORY.call(bytes)
  end
  private_constant :Native
end
