# frozen_string_literal: true

module Ebbwork
  # A block cannot be turned into code for a device.
  class TraceError < Error; end

  # Turns a block of two elements into the text of an operator, by calling it with TracedNumbers.
  #
  # Ruby lets no object stand for an unknown truth value. So a block that compares is called once
  # for each way through it, with the comparisons answered so as to lead that way.
  class Tracer
    MOST_COMPARISONS = 32 # on one way
    MOST_WAYS = 256

    ADVICE = <<~TEXT
      A block can use arithmetic, comparisons and conditions on its two elements, as these do:
          sort { |a, b| b.abs <=> a.abs }
          scan { |a, b| a > b ? a : b }
          reduce { |a, b| Ebbwork::Math.sqrt(a**2 + b**2) }    # in place of Math.sqrt
      For anything else, use Ruby's own method on the CPU, as in array.to_a.sort { ... }.
    TEXT

    # The block gives a number.
    def self.combination(block) = new(block) { |result| TracedNumber.text_of(result) }.trace

    # The block gives what <=> does, or whether its first element comes before the second.
    def self.ordering(block)
      new(block) do |result|
        case result
        when true, false then result ? "1" : "0"
        when Integer then result.negative? ? "1" : "0"
        else "#{TracedNumber.text_of(result)} < 0"
        end
      end.trace
    end

    def initialize(block, &text_of_result)
      @block = block
      @text_of_result = text_of_result
      @ways = 0
    end

    def trace
      text_after([])
    rescue StandardError => e
      place = @block.source_location&.join(":")&.prepend(" at ")
      raise TraceError, "cannot trace the block#{place}: #{cause_of(e)}.\n#{ADVICE}"
    end

    # Answers a comparison. One that is new on this way is first taken to hold.
    def decide(condition)
      @decisions.fetch(condition) do
        raise "it has a loop whose end depends on the elements" if too_many_comparisons?

        @decisions[condition] = true
      end
    end

    private

    # The text for all the ways that begin with those decisions.
    def text_after(decisions)
      raise "it has over #{MOST_WAYS} ways through its conditions" if (@ways += 1) > MOST_WAYS

      @decisions = decisions.to_h
      text = @text_of_result.call(call_block)
      way = @decisions.to_a
      (way.size - 1).downto(decisions.size).inject(text) do |if_so, i|
        condition, = way[i]
        if_not = text_after([*way.take(i), [condition, false]])
        if_so == if_not ? if_so : "(#{condition} ? #{if_so} : #{if_not})"
      end
    end

    def call_block
      has_jumped = true
      result = @block.call(TracedNumber.new("a", self), TracedNumber.new("b", self))
      has_jumped = false
      result
    rescue Exception # rubocop:disable Lint/RescueException
      has_jumped = false
      raise
    ensure
      raise "it leaves by break, return or throw" if has_jumped
    end

    def too_many_comparisons? = @decisions.size == MOST_COMPARISONS

    def cause_of(error)
      error.message.lines.first.to_s.chomp.gsub(TracedNumber.name, "an element")
    end
  end
  private_constant :Tracer
end
