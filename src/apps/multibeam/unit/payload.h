// A work unit's samples, as stored in its <data> element.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "kernels/common/exact_maths.h"
#include "kernels/common/shapes.h"
#include "src/apps/multibeam/markup.h"
#include "src/base/bytes.h"

namespace ebbwork::multibeam {

enum class Encoding : std::uint8_t { kSetiathome, kBinary };

// Returns exactly `size` bytes. Throws InputError if they are damaged or more than three are
// absent.
Bytes decode_payload(const Element& data, std::size_t size);

// The whole <data> element.
std::string encode_payload(ByteView bytes, Encoding encoding);

void unpack_samples(ByteView bytes, int bits_per_sample, kernels::Samples samples);

// Quantises samples whose real and imaginary parts have a standard deviation of about 1.
Bytes pack_samples(std::span<const kernels::Complex> samples, int bits_per_sample);

}  // namespace ebbwork::multibeam
