# frozen_string_literal: true

module Ebbwork
  # Numbers of one type on one device. It never changes: each operation gives a new array there.
  # The other methods of Enumerable work on a copy in Ruby's memory.
  class Array
    include Enumerable

    # Each type's code in ebbwork.h, its directive for pack, and its bytes.
    TYPES = { int32: [0, "l*", 4], int64: [1, "q*", 8],
              float32: [2, "f*", 4], float64: [3, "d*", 8] }.freeze
    private_constant :TYPES

    attr_reader :size, :type, :device
    alias length size

    def self.[](*values) = new(values)

    # Without a type, it is :int64 if all the values are integers, and otherwise :float64.
    def initialize(values, type: nil, device: Ebbwork.device)
      values = values.to_ary if values.respond_to?(:to_ary)
      values = values.each.to_a
      @type = type || (values.all?(Integer) ? :int64 : :float64)
      @device = Device.find(device)
      code, = layout
      create(values.size, :array_create, @device.handle, code, values.size, pack(values))
    end

    # The block gives what <=> does, or whether a comes before b. Equal elements keep their order.
    def sort(&block) = derive(size, :array_sort, handle, block && Tracer.ordering(block))

    # Each result combines all the elements up to its own. Without an operator, it is their sum.
    def scan(operator = nil, &block)
      derive(size, :array_scan, handle, combination(operator || block))
    end

    # It takes the arguments of Enumerable#reduce. Without any, it gives the sum.
    def reduce(*arguments, &block)
      operator = block || arguments.pop
      raise ArgumentError, "reduce takes one first value and one operator" if arguments.size > 1
      return arguments.first if empty?

      fits = arguments.all?(Integer) || type.start_with?("float")
      (fits ? self : convert(:float64, device)).combine(combination(operator), arguments)
    end
    alias inject reduce

    def sum(first = 0, &block) = block ? super : first + (reduce || 0)

    def empty? = size.zero?

    # Copies one element from the device. Like Ruby's arrays, it gives nil beyond the ends.
    def [](index)
      return to_a[index] unless index.is_a?(Integer)

      read(index % size, 1).first if index.between?(-size, size - 1)
    end

    def to_a = read(0, size)

    def each(&block)
      return to_enum(:each) { size } unless block

      to_a.each(&block)
      self
    end

    def ==(other) = (other.is_a?(Array) || other.is_a?(::Array)) && to_a == other.to_a

    def inspect
      shown = read(0, [size, 10].min)
      shown << "..." if size > shown.size
      "Ebbwork::Array[#{shown.join(", ")}]"
    end
    alias to_s inspect

    # :nodoc: The product of this and the other, taken as matrices. Integers yield to real numbers.
    def multiply(other, rows, inner, columns)
      common = type == other.type ? type : wider_type(other)
      left, right = [self, other].map { |factor| factor.convert(common, device) }
      left.derive(rows * columns, :array_multiply, left.handle, right.handle, rows, inner, columns)
    end

    protected

    attr_reader :handle

    def create(size, *call)
      @size = size
      @handle = Native.create(*call, free: :array_free)
      Native.note_memory(bytes_for(size))
      self
    end

    def derive(size, *call) = dup.create(size, *call)

    def combine(operator, first)
      bytes = pack(first) unless first.empty?
      unpack(Native.read(bytes_for(1), :array_reduce, handle, operator, bytes)).first
    end

    def convert(type, device)
      type == @type && device == @device ? self : Array.new(self, type:, device:)
    end

    private

    def layout
      TYPES.fetch(type) { raise ArgumentError, "the type must be one of #{TYPES.keys.inspect}" }
    end

    def bytes_for(count) = count * layout.last

    def wider_type(other) = ([type, other.type] & %i[float32 float64]).empty? ? :int64 : :float64

    def combination(operator)
      operator = operator.to_sym if operator.is_a?(String)
      return if operator.nil? || operator == :+

      Tracer.combination(operator.to_proc)
    end

    def read(first, count)
      unpack(Native.read(bytes_for(count), :array_read, handle, first, count))
    end

    def unpack(bytes) = bytes.unpack(layout[1])

    def pack(values)
      check_integers(values) if type.start_with?("int")
      values.pack(layout[1])
    end

    # Packing would cut off fractions and high bits without a word.
    def check_integers(values)
      unless values.all?(Integer)
        raise TypeError, "an array of :#{type} cannot hold #{values.grep_v(Integer).first.inspect}"
      end

      large = values.minmax.compact.find { |value| value.bit_length >= 8 * bytes_for(1) }
      raise RangeError, "#{large} does not fit into :#{type}" if large
    end
  end
end
