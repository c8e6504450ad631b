#include "live/shaders.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "engine/configuration_state.hpp"
#include "engine/shader_plan.hpp"
#include "spirv/binary/strings.hpp"

namespace shadermend::layer {
namespace {

// An OpString can hold a whole source file.
constexpr std::size_t kLongestShaderName = 256;

std::string_view name_of_shader(Words code, std::string_view debug_name) {
  if (code.empty() || code[0] != spv::MagicNumber) return debug_name;
  std::string_view name = translator_name(code);
  if (name.empty()) name = debug_name;
  for_each_string(code, [&](Id, std::string_view text) {
    if (name.empty()) name = text;
  });
  return name.substr(0, kLongestShaderName);
}

}  // namespace

std::uint64_t LiveShader::plan_digest(const Snapshot& snapshot) {
  {
    const std::lock_guard lock(mutex_);
    if (planned_in_ == snapshot.number()) return plan_digest_;
  }
  const ShaderPlan plan = snapshot.engine().plan_for(code(), entry_point());
  Digest digest;
  for (const PatchConfig& config : plan.patch_set) digest.add(config.identity());
  if (!plan.replacement.empty()) {
    digest.add(plan.replacement.string());
    digest.add(file_digest(plan.replacement));
  }
  const std::lock_guard lock(mutex_);
  if (planned_in_ < snapshot.number()) {
    if (digest.value() != plan_digest_) replanned_in_ = snapshot.number();
    planned_in_ = snapshot.number();
    plan_digest_ = digest.value();
  }
  return digest.value();
}

bool LiveShader::has_new_plan(const Snapshot& snapshot) const {
  const std::lock_guard lock(mutex_);
  return replanned_in_ == snapshot.number();
}

bool LiveShader::has_new_switch(const Snapshot& snapshot) const {
  const std::lock_guard lock(mutex_);
  return switched_in_ == snapshot.number();
}

bool LiveShader::may_set(const Snapshot& snapshot) {
  set_in_ = std::max(set_in_, snapshot.number());
  return set_in_ == snapshot.number();
}

void LiveShader::set_applied(const Snapshot& snapshot, std::vector<std::string> patches,
                             std::string replacement) {
  const std::lock_guard lock(mutex_);
  if (!may_set(snapshot)) return;
  patches_ = std::move(patches);
  replacement_ = std::move(replacement);
}

ShaderPointer LiveShaders::get(Words code, Stage stage, std::string_view entry) {
  const std::uint64_t hash = module_hash(code);
  const std::lock_guard lock(mutex_);
  LiveShader::Code shared;
  for (auto [each, end] = shaders_.equal_range(hash); each != end; ++each) {
    const ShaderPointer& known = each->second;
    if (known->code_ != shared && !std::ranges::equal(known->code(), code)) continue;
    if (known->stage == stage && known->entry == entry) return known;
    shared = known->code_;
  }
  if (shaders_.size() >= forget_at_) forget_unused();
  if (!shared) shared = std::make_shared<std::vector<Word>>(code.begin(), code.end());
  auto shader = std::make_shared<LiveShader>(hash, std::move(shared), stage, entry);
  shaders_.emplace(hash, shader);
  if (switches_) shader->slot_ = switches_->take(hash);
  return shader;
}

// Some applications create a pipeline for each use, and its shaders must stay in the list.
void LiveShaders::forget_unused() {
  std::erase_if(shaders_, [&](const auto& each) {
    const ShaderPointer& shader = each.second;
    if (shader.use_count() != 1 || shader->uses.until(last_use) != 0) return false;
    if (shader->slot_) switches_->release(*shader->slot_);
    return true;
  });
  forget_at_ = 2 * shaders_.size() + 64;
}

void LiveShaders::set_debug_name(std::uint64_t hash, std::string_view name) {
  const std::lock_guard lock(mutex_);
  debug_names_[hash] = name.substr(0, kLongestShaderName);
}

std::vector<ShaderInUse> LiveShaders::list(UseCount::Tick last) const {
  std::vector<ShaderInUse> all;
  const std::lock_guard lock(mutex_);
  for (const auto& [hash, shader] : shaders_) {
    const std::uint64_t uses = shader->uses.until(last);
    if (uses == 0 && shader.use_count() == 1) continue;
    const auto named = debug_names_.find(hash);
    const std::string_view debug_name =
        named != debug_names_.end() ? std::string_view(named->second) : std::string_view();
    const std::lock_guard own_lock(shader->mutex_);
    all.push_back({hash, shader->stage, std::string(name_of_shader(shader->code(), debug_name)),
                   uses, shader->patches_, shader->replacement_});
  }
  return all;
}

std::optional<std::vector<Word>> LiveShaders::code_of(std::uint64_t hash) const {
  const std::lock_guard lock(mutex_);
  const auto found = shaders_.find(hash);
  if (found == shaders_.end()) return std::nullopt;
  return *found->second->code_;
}

std::uint64_t LiveShaders::switch_address(const LiveShader& shader) const {
  return shader.slot_ ? switches_->address_of(*shader.slot_) : 0;
}

void LiveShaders::set_switch(const Snapshot& snapshot, LiveShader& shader,
                             const ShaderSwitch& value) const {
  const std::lock_guard lock(shader.mutex_);
  if (!shader.slot_ || !shader.may_set(snapshot)) return;
  if (value.mode == shader.switch_.mode && value.color == shader.switch_.color) return;
  shader.switch_ = value;
  shader.switched_in_ = snapshot.number();
  switches_->set(*shader.slot_, value);
}

void LiveShaders::clear() {
  const std::lock_guard lock(mutex_);
  shaders_.clear();
  switches_.reset();
}

}  // namespace shadermend::layer
