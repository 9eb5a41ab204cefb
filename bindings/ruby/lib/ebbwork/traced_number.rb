# frozen_string_literal: true

module Ebbwork
  # Stands for a number while a block is traced. Its arithmetic gives the text of an operator, as
  # the C library reads it. Its comparisons give true or false, as the tracer decides.
  #
  # It has none of Object's methods, since those would answer for the stand-in and not the number.
  class TracedNumber < BasicObject
    include ::Comparable
    undef_method :equal?

    LONGEST_TEXT = 65_536
    LEAST_INTEGER = -(2**63)

    # The text of a number, whether it is traced or not.
    def self.text_of(number)
      case number
      when self then number.traced_text
      when LEAST_INTEGER then "(~#{~number})"
      when ::Integer then number.to_s
      when ::Float, ::Rational then text_of_real(number.to_f)
      else ::Kernel.raise ::TypeError, "#{number.inspect} is not a number"
      end
    end

    def self.text_of_real(number)
      return number.to_s if number.finite?

      number.nan? ? "(0.0 / 0)" : "(#{number.infinite?}.0 / 0)"
    end
    private_class_method :text_of_real

    attr_reader :traced_text

    def initialize(text, tracer)
      ::Kernel.raise ::RangeError, "it has too many steps" if text.size > LONGEST_TEXT
      @traced_text = text
      @tracer = tracer
    end

    %i[+ - * / % & | ^ << >>].each do |sign|
      define_method(sign) { |other| traced("(%s #{sign.to_s.sub("%", "%%")} %s)", self, other) }
    end

    %i[< <= > >= ==].each do |sign|
      define_method(sign) do |other|
        @tracer.decide(traced("%s #{sign} %s", self, other).traced_text)
      end
    end

    { abs: "abs", floor: "floor", ceil: "ceil", round: "round", truncate: "trunc", to_i: "trunc",
      to_f: "real", :-@ => "-", :~ => "~" }.each do |name, function|
      define_method(name) { traced_call(function) }
    end

    def <=>(other)
      return -1 if self < other

      self > other ? 1 : 0
    end

    def **(other)
      case other
      when TracedNumber then traced_call("pow", other)
      when 0.5 then traced_call("sqrt")
      else
        is_small = other.integer? && other.between?(0, 64)
        is_small ? ([self] * other).inject(:*) || 1 : traced_call("pow", other)
      end
    end

    def +@ = self
    def modulo(other) = self % other
    def div(other) = (self / other).floor
    def divmod(other) = [div(other), self % other]
    def fdiv(other) = to_f / other
    def gcd(other) = traced_call("gcd", other)
    def lcm(other) = (self / gcd(other) * other).abs
    def [](bit) = (self >> bit) & 1

    # rubocop:disable Style/NumericPredicate, Lint/BinaryOperatorWithIdenticalOperands
    def zero? = self == 0
    def positive? = self > 0
    def negative? = self < 0
    def nan? = self != self
    # rubocop:enable Style/NumericPredicate, Lint/BinaryOperatorWithIdenticalOperands
    def nonzero? = zero? ? nil : self
    def even? = (self & 1).zero?
    def odd? = !even?
    def nil? = false

    # Ruby calls this when an ordinary number stands on the left.
    def coerce(other) = [traced("%s", other), self]

    def traced_call(function, *others)
      traced("#{function}(%s#{", %s" * others.size})", self, *others)
    end

    private

    def traced(pattern, *numbers)
      TracedNumber.new(pattern % numbers.map { |number| TracedNumber.text_of(number) }, @tracer)
    end

    def method_missing(name, *)
      ::Kernel.raise ::NoMethodError.new("it calls `#{name}` on an element", name)
    end

    def respond_to_missing?(*) = false
  end
  private_constant :TracedNumber
end
