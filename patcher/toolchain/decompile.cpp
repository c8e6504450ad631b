#include "toolchain/decompile.hpp"

// After our own headers, so that both use the same spirv.hpp.
#include <spirv_cross/spirv_glsl.hpp>

#include "base/text.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/depth_limits.hpp"
#include "toolchain/decompile_input.hpp"
#include "toolchain/decompile_output.hpp"
#include "toolchain/glsl_floats.hpp"
#include "toolchain/glsl_pragmas.hpp"

namespace shadermend {
namespace {

// SPIRV-Cross writes an expression where it is used. That may be in an arm of ?:, after && or a
// demotion, or for a call in a later branch, all of which fewer invocations reach.
class FlowKeepingCompiler : public spirv_cross::CompilerGLSL {
 public:
  FlowKeepingCompiler(const std::vector<Word>& words, Module& module) : CompilerGLSL(words) {
    for (const Id id : results_that_need_neighbours(module)) forced_temporaries.insert(id);
  }
};

// Removes the other entry points with their modes. Their functions stay, and nothing calls them.
EntryPoint only_entry_point(Module& module, const EntryPointName& wanted) {
  Id function = 0;
  for (const Instruction each : module.section(Section::EntryPoints)) {
    if (function == 0 && wanted == EntryPointName{stage_of(each.word(1)), each.string(3)}) {
      function = each.word(2);
    } else {
      each.remove();
    }
  }
  for (const Instruction mode : module.section(Section::Modes)) {
    if (mode.word(1) != function) mode.remove();
  }
  return entry_points(module).at(0);
}

std::string cross_compile(const EntryPoint& entry, bool keep_unused) {
  const std::vector<Word> words = entry.module().write();
  FlowKeepingCompiler compiler(words, entry.module());
  spirv_cross::CompilerGLSL::Options options;
  options.version = 460;
  options.vulkan_semantics = true;
  options.separate_shader_objects = true;  // gl_PerVertex then has only the members that are used.
  options.enable_storage_image_qualifier_deduction = false;
  options.enable_row_major_load_workaround = false;
  options.fragment.default_float_precision = spirv_cross::CompilerGLSL::Options::Highp;
  compiler.set_common_options(options);
  for (const std::string& name : glsl_extensions_for(entry)) compiler.require_extension(name);
  compiler.add_header_line(kDeclarationsMark);
  if (!keep_unused) {
    const std::vector<Id> used = Usage(entry.module()).variables(entry.function_id());
    std::unordered_set<spirv_cross::VariableID> variables(used.begin(), used.end());
    for (const Id variable : entry.interface()) variables.insert(variable);
    compiler.set_enabled_interface_variables(std::move(variables));
  }
  std::string text = compiler.compile();
  // It writes a comment in place of an instruction that it does not know, and goes on.
  if (const std::size_t at = text.find("  // unimplemented "); at != std::string::npos) {
    const std::size_t start = text.find('u', at);
    throw DecompileError("SPIRV-Cross has an " + text.substr(start, text.find('\n', at) - start));
  }
  complete_glsl(text, entry, words);
  return with_short_floats(text);
}

std::string decompile_entry(Words words, const EntryPointName& name,
                            const DecompileOptions& options) {
  if (name.stage == Stage::Other) throw DecompileError("GLSL has no such stage as this module's");
  Module module(words, scan(words));
  module.check_definitions();
  const EntryPoint entry = only_entry_point(module, name);
  const std::string pragmas = pragma_lines(pragmas_for(entry));
  prepare_for_glsl(entry, options.keep_names);
  std::string text = cross_compile(entry, options.keep_unused);
  return text.insert(text.find('\n') + 1, pragmas);
}

}  // namespace

std::string decompile(Words module, const DecompileOptions& options) try {
  scan(module);
  if (const auto complaint = tools_limit_complaint(module)) throw DecompileError(*complaint);
  std::vector<EntryPointName> chosen;
  std::vector<std::string> names;
  for_each_entry_point(module, [&](const EntryPointName& entry) {
    names.push_back("'" + printable(entry.name) + "'");
    if (!options.entry || entry.name == *options.entry) chosen.push_back(entry);
  });
  if (names.empty()) throw DecompileError("it has no entry point");
  if (chosen.empty()) throw DecompileError("it has no such entry point, only " + joined(names));

  DecompileOptions each = options;
  each.keep_unused &= names.size() == 1;
  std::vector<std::string> shaders;
  shaders.reserve(chosen.size());
  for (const EntryPointName& name : chosen) shaders.push_back(decompile_entry(module, name, each));
  return joined(shaders, "\n");
} catch (const DecompileError&) {
  throw;
} catch (const Malformed& error) {
  throw DecompileError(std::string("it is not valid SPIR-V: ") + error.what());
} catch (const std::exception& error) {
  throw DecompileError("SPIRV-Cross: " + printable(error.what()));
}

}  // namespace shadermend
