#include "instrument/memory_access.hpp"

#include "spirv/analysis/pointers.hpp"

namespace shadermend {

spv::StorageClass storage_of(Value pointer) {
  return enumerant<spv::StorageClass>(pointer.type().definition().word(2));
}

Value root_of(Value pointer) {
  for (unsigned chains = 0; chains <= kMaxAccessChains; ++chains) {
    const Instruction source = pointer.definition();
    if (!derives_pointer(source.op())) return pointer;
    pointer = source.arg(0);
  }
  throw Declined("a pointer goes through more than " + std::to_string(kMaxAccessChains) +
                 " access chains");
}

Value follow_path(Builder& b, const AccessPath& path, Type type) {
  if (path.indices.empty()) return path.root;
  SmallVector<Word> words{path.root.id()};
  for (const Value index : path.indices) words.push_back(index.id());
  return b.op(spv::OpAccessChain, type, words);
}

}  // namespace shadermend
