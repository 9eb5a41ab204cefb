# frozen_string_literal: true

module Ebbwork
  # Ruby's own Math refuses anything but real numbers. These also work in a block that is traced.
  module Math
    %i[sqrt exp log sin cos].each do |name|
      define_singleton_method(name) do |number|
        case number
        when TracedNumber then number.traced_call(name.to_s)
        else ::Math.public_send(name, number)
        end
      end
    end
  end
end
