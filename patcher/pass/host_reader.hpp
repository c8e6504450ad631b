// Writes the code by which a shader reads what the layer feeds it.
#pragma once

#include "pass/host_layout.hpp"
#include "pass/pass.hpp"

namespace shadermend {

// It declares the layer's buffers when they are first read.
class HostReader {
 public:
  // `offline` is the reason to decline where there is no layer.
  HostReader(Pass& pass, HostInput input, std::string_view offline)
      : pass_(pass), input_(input), offline_(offline) {}

  // Declines if there is none.
  const HostLayout& layout() const;
  // Declines if the layer cannot supply the input, as each read does.
  void require() const;
  // Null if the layout lacks the variable's binding, as it may for another entry point's.
  const DescriptorBinding* binding_of(Value variable) const;

  // Unsigned words from that position in the block on, within one row of four.
  Value block(Builder& b, Word position, Word components = 1);
  Value heap(Builder& b, Value position);
  // The largest index into the binding's array; 0 if it is empty.
  Value last_descriptor(Builder& b, const DescriptorBinding& binding);

  // Lists the buffers in the entry points of those stages.
  void finish(Stages stages = Stages::all()) const;

 private:
  Value declare(Word binding, spv::StorageClass storage, spv::Decoration kind, Type array);

  Pass& pass_;
  HostInput input_;
  std::string_view offline_;
  Value block_;
  Value heap_;
};

}  // namespace shadermend
