#include "layer/support/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <stdexcept>

namespace shadermend::layer_test {
namespace {

constexpr bool kIs64Bit = sizeof(void*) == 8;
using Relocation = std::conditional_t<kIs64Bit, ElfW(Rela), ElfW(Rel)>;
// The dynamic tags of each table of relocations, and of its size.
constexpr std::pair<int, int> kTables[] = {
    {DT_JMPREL, DT_PLTRELSZ}, {kIs64Bit ? DT_RELA : DT_REL, kIs64Bit ? DT_RELASZ : DT_RELSZ}};

void make_writable(void** slot) {
  const auto page_size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  auto* page = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(slot) & -page_size);
  if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) {
    throw std::runtime_error("cannot unprotect the library's imports");
  }
}

}  // namespace

RedirectedImports::RedirectedImports(const std::string& library, const Replacements& replacements) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_NODELETE);
  link_map* map = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
    throw std::runtime_error(dlerror());
  }
  std::map<int, std::uintptr_t> dynamic;
  for (const auto* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    dynamic[static_cast<int>(entry->d_tag)] = entry->d_un.d_ptr;
  }
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamic[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(dynamic[DT_STRTAB]);
  for (const auto& [table, size] : kTables) {
    for (const Relocation& relocation :
         std::span(reinterpret_cast<const Relocation*>(dynamic[table]),
                   dynamic[size] / sizeof(Relocation))) {
      const auto symbol = relocation.r_info >> (kIs64Bit ? 32 : 8);
      if (symbol == 0) continue;  // It is no import.
      const auto found = replacements.find(names + symbols[symbol].st_name);
      if (found == replacements.end()) continue;
      auto** slot = reinterpret_cast<void**>(map->l_addr + relocation.r_offset);
      make_writable(slot);
      originals_.emplace_back(slot, std::exchange(*slot, found->second));
    }
  }
  if (originals_.empty()) throw std::runtime_error(library + " imports none of those functions");
}

RedirectedImports::~RedirectedImports() {
  for (const auto& [slot, original] : originals_) *slot = original;
}

}  // namespace shadermend::layer_test
