# frozen_string_literal: true

module Ebbwork
  # A matrix on one device. It never changes.
  class Matrix
    # The values are an Ebbwork::Array of the elements, row by row.
    attr_reader :row_count, :column_count, :values

    def self.[](*rows) = new(rows)

    # The block gives the element for each row and column. The options are those of `new`.
    def self.build(row_count, column_count = row_count, **options)
      values = ::Array.new(row_count * column_count) { |i| yield(*i.divmod(column_count)) }
      allocate.send(:assign, row_count, column_count, Array.new(values, **options))
    end

    # `rows` may also be one of Ruby's own matrices. The options are those of Ebbwork::Array.new.
    def initialize(rows, **options)
      rows = rows.to_a.map { |row| row.each.to_a }
      sizes = rows.map(&:size).uniq
      raise ArgumentError, "the rows differ in size: #{sizes.join(", ")}" if sizes.size > 1

      assign(rows.size, sizes.first || 0, Array.new(rows.flatten(1), **options))
    end

    # The other may be a matrix, an Ebbwork::Array as a column vector, or a number.
    def *(other)
      case other
      when Matrix then dup.assign(row_count, other.column_count, times_matrix(other))
      when Array then times(other, other.size, 1)
      when Numeric then dup.assign(row_count, column_count, times_number(other))
      else raise TypeError, "cannot multiply an Ebbwork::Matrix by a #{other.class}"
      end
    end

    # Copies one element from the device. It gives nil beyond the edges.
    def [](row, column)
      return unless row.between?(-row_count, row_count - 1)
      return unless column.between?(-column_count, column_count - 1)

      values[((row % row_count) * column_count) + (column % column_count)]
    end

    def to_a
      all = values.to_a
      ::Array.new(row_count) { |i| all[i * column_count, column_count] }
    end

    def ==(other) = other.respond_to?(:column_count) && to_a == other.to_a

    def inspect
      return "#<Ebbwork::Matrix of #{row_count} by #{column_count}>" if values.size > 100

      "Ebbwork::Matrix#{to_a.inspect}"
    end
    alias to_s inspect

    protected

    def assign(row_count, column_count, values)
      @row_count = row_count
      @column_count = column_count
      @values = values
      self
    end

    private

    def times_matrix(other) = times(other.values, other.row_count, other.column_count)

    def times(other, rows, columns)
      return values.multiply(other, row_count, rows, columns) if rows == column_count

      raise ArgumentError, "cannot multiply a matrix of #{row_count} by #{column_count} " \
                           "with one of #{rows} by #{columns}"
    end

    def times_number(number)
      type = values.type if number.integer? || values.type.start_with?("float")
      values.multiply(Array.new([number], type:, device: values.device), values.size, 1, 1)
    end
  end
end
