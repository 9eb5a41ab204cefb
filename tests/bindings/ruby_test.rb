# frozen_string_literal: true

# tests/system/test_bindings.py runs this on the installed gem, for the CPU and for OpenCL.

require "ebbwork"
require "matrix"
require "minitest/autorun"

Ebbwork.device = ENV.fetch("DEVICE") == "cpu" ? :cpu : Ebbwork.devices.fetch(0)

RANDOM = Random.new(1)
INTEGERS = Array.new(3001) { RANDOM.rand(-5000..5000) }.freeze
REALS = INTEGERS.map { |integer| integer / 8.0 }.freeze

# Blocks give the same values as they do with Ruby's own arrays.
class BlockTest < Minitest::Test
  def assert_sorts(values, &)
    expected = values.each_with_index.sort { |(a, i), (b, j)| yield(a, b).nonzero? || i <=> j }
    assert_equal expected.map(&:first), Ebbwork::Array.new(values).sort(&).to_a
  end

  def running(values)
    total = nil
    values.map { |value| total = total ? yield(total, value) : value }
  end

  def assert_folds(values, type: nil, &block)
    array = Ebbwork::Array.new(values, type:)
    assert_equal running(values, &block), array.scan(&block).to_a
    assert_equal values.inject(&block), array.reduce(&block)
    assert_equal values.inject(values.last, &block), array.inject(values.last, &block)
  end

  def test_without_blocks
    [INTEGERS, REALS].each do |values|
      array = Ebbwork::Array.new(values)
      assert_equal values.sort, array.sort.to_a
      assert_equal running(values, &:+), array.scan.to_a
      assert_equal [values.sum] * 2, [array.reduce, array.sum]
      assert_equal values.inject(5, :+), array.inject(5, :+)
    end
  end

  def test_sorts
    assert_sorts(INTEGERS) { |a, b| b - a }
    assert_sorts(INTEGERS) { |a, b| [a % 7, -(a / 100)] <=> [b % 7, -(b / 100)] }
    assert_sorts(REALS) do |a, b|
      (a.floor % 3 <=> b.floor % 3).nonzero? || (10 - a).abs <=> (10 - b).abs
    end
    assert_equal INTEGERS.sort.reverse, Ebbwork::Array.new(INTEGERS).sort { |a, b| a > b }.to_a
  end

  def assert_folds_on_the_device(values, type: nil, &block)
    assert_folds(values, type:, &block)
    array = Ebbwork::Array.new(values, type:)
    before = Ebbwork.device.copies
    array.scan(&block)
    assert_equal before, Ebbwork.device.copies
  end

  def test_associative_operators
    modulus = 1_000_003
    positive = INTEGERS.map { |x| x.abs + 1 }
    assert_folds_on_the_device(positive, type: :int32) { |a, b| a * b % modulus }
    assert_folds_on_the_device(INTEGERS.map { |x| x * 360 }) { |a, b| a.gcd(b) }
    assert_folds_on_the_device(INTEGERS, &:^)
    assert_folds_on_the_device(INTEGERS) { |a, b| b.odd? && b > 4000 ? b : a } # not commutative
    assert_folds_on_the_device(REALS, type: :float32) { |a, b| [a, b, -0.5].max }
  end

  def test_operators_that_are_not_associative
    assert_folds(INTEGERS, &:-)
    assert_folds(INTEGERS) { |sum, x| sum + (x**2) }
    assert_folds(INTEGERS) { |a, b| (a + b).clamp(-1000, 1000) }
    assert_folds(INTEGERS) { |a, b| (~a >> (b % 5)) + a.fdiv(3).round + b.div(-7) + (b[2] << 3) }
    assert_folds(REALS) { |a, b| (a / 3) + (b % -2.5) }
  end

  def test_operators_that_are_associative_for_most_numbers
    assert_folds(INTEGERS.map { |x| x * 1000 }) { |count, x| x > 1_000_000 ? count + 1 : count }
    assert_folds(INTEGERS) { |count, x| x * x * x == 4321**3 ? count + 1 : count }
    assert_folds([0.0, *REALS]) { |sum, x| sum + (x * 1e-15) }
    assert_folds(REALS.map { |x| x > 600 ? Float::NAN : x }) { |sum, x| x.nan? ? sum : sum + x }
  end

  def test_a_real_first_value_makes_the_integers_real
    assert_equal 0.75, Ebbwork::Array[1, 3].inject(0.25, "*")
  end

  def test_an_order_that_contradicts_itself_loses_no_element
    sorted = Ebbwork::Array.new(REALS).sort { |a, b| (a - b).abs < 20 ? 0 : a <=> b }
    assert_equal REALS.sort, sorted.to_a.sort
  end

  def test_functions_of_real_numbers
    array = Ebbwork::Array.new(REALS)
    length = proc { |a, b| ((a**2) + (b**2))**0.5 }
    log_sum = proc { |a, b| [a, b].max + Ebbwork::Math.log(1 + Ebbwork::Math.exp(-(a - b).abs)) }
    [length, log_sum].each do |block|
      assert_in_epsilon REALS.inject(&block), array.reduce(&block), 1e-12
    end
    assert_equal REALS.min, array.reduce(Float::INFINITY) { |a, b| [a, b, Float::INFINITY].min }
  end

  def test_a_block_is_called_once_for_each_way_through_it
    calls = 0
    Ebbwork::Array.new(INTEGERS).reduce { |a, b| (calls += 1) && (a ^ b) }
    assert_equal 1, calls
  end

  def assert_untraceable(cause, &block)
    message = assert_raises(Ebbwork::TraceError) { Ebbwork::Array[1, 2].reduce(&block) }.message
    place = block.source_location.join(":")
    [cause, place, "Ebbwork::Math.sqrt", "to_a"].each { |part| assert_includes message, part }
  end

  def test_a_block_that_cannot_be_traced_is_named_with_advice
    assert_untraceable("`to_s`") { |a, b| a.to_s.size + b }
    assert_untraceable("`hash`") { |a, b| { 1 => 2 }.fetch(a, b) }
    assert_untraceable("an element into Float") { |a, b| Math.sqrt(a + b) }
    assert_untraceable("an element into Integer") { |a, b| INTEGERS[a] + b }
    assert_untraceable("nil is not a number") { |a, b| a if a > b }
    assert_untraceable("break") { |a, b| b.zero? ? (break 0) : a * b }
    assert_untraceable("a loop") { |a, b| (a -= b while a > b) || a }
    assert_untraceable("256 ways") { |a, b| (0..9).count { |bit| a[bit] == b[bit] } }
    assert_untraceable("too many steps") { |a, b| 40.times.inject(a + b) { |x, _| x * x } }
  end
end

# The arrays and matrices themselves.
class DataTest < Minitest::Test
  def test_products_equal_those_of_rubys_matrix
    b = Matrix[*INTEGERS.first(37 * 41).each_slice(41)]
    c = Matrix[*REALS.first(41 * 70).each_slice(70)]
    [[b, b.t], [b, c], [c.t, c], [b, 3], [b, 0.5]].each do |left, right|
      factor = right.is_a?(Matrix) ? Ebbwork::Matrix.new(right) : right
      product = Ebbwork::Matrix.new(left) * factor
      assert_operator (left * right).to_a, :eql?, product.to_a
      assert_equal (left * right)[-1, 2], product[-1, 2]
    end
    assert_equal (b * b.row(0)).to_a, (Ebbwork::Matrix.new(b) * Ebbwork::Array.new(b.row(0))).to_a
  end

  def test_data_stays_on_the_device_between_operations
    b = Ebbwork::Matrix.build(50) { |i, j| (i - j) / 4.0 }
    chain = -> { (b * b * b).values.sort.scan { |x, y| x + y }.reduce { |x, y| [x, y].max } }
    expected = chain.call # The first use also checks the kernels.
    before = Ebbwork.device.copies
    assert_equal expected, chain.call
    assert_equal Ebbwork.device.number ? 1 : 0, Ebbwork.device.copies - before
  end

  def test_empty_arrays_behave_as_rubys
    empty = Ebbwork::Array[]
    assert_equal [[], []], [empty.sort.to_a, empty.scan(:*).to_a]
    assert_equal [0, 4], [empty.sum, empty.reduce(4, :*)]
    assert_equal [nil, nil], [empty.reduce(:+), empty[0]]
  end

  def test_nans_go_last
    sorted = Ebbwork::Array[1, Float::NAN, 2].sort { |a, b| a > b }
    assert_equal "Ebbwork::Array[2.0, 1.0, NaN]", sorted.inspect
  end

  def test_mistakes_raise_rubys_usual_errors
    assert_raises(RangeError) { Ebbwork::Array[2**63] }
    assert_raises(TypeError) { Ebbwork::Array.new([0.5], type: :int32) }
    assert_raises(ArgumentError) { Ebbwork::Matrix[[1, 2], [3]] }
    assert_raises(ArgumentError) { Ebbwork::Matrix[[1, 2]] * Ebbwork::Matrix[[1, 2]] }
    assert_raises(ArgumentError) { Ebbwork.device = 99 }
    error = assert_raises(ArgumentError) { Ebbwork::Array[1, 2].reduce { |a, b| a + (b / 2.0) } }
    assert_includes error.message, "the array holds integers"
  end

  def test_threads_can_share_an_array
    array = Ebbwork::Array.new(INTEGERS)
    assert_equal [INTEGERS.sort] * 4, Array.new(4) { Thread.new { array.sort.to_a } }.map(&:value)
  end
end
