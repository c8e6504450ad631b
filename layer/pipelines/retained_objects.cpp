#include "pipelines/retained_objects.hpp"

namespace shadermend::layer {

class RetainedObjects::Object {
 public:
  Object(RetainedObjects& owner, Key key) : owner_(owner), key_(std::move(key)) {
    owner_.filter_.add(key_.second);
  }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  ~Object() {
    {
      const std::lock_guard lock(owner_.mutex_);
      const auto found = owner_.objects_.find(key_);
      if (found != owner_.objects_.end() && found->second.expired()) owner_.objects_.erase(found);
    }
    owner_.filter_.remove(key_.second);
    for (; calls != 0 && !owner_.abandoned_; --calls) destruction.run(destruction, key_.second);
  }

  Destruction destruction;
  unsigned calls = 0;  // A driver may give equal objects one handle.

 private:
  RetainedObjects& owner_;
  Key key_;
};

RetainedObjects::Reference RetainedObjects::retain(Key key) {
  // Before the lock, which its destructor takes.
  Reference fresh = std::make_shared<Object>(*this, key);
  const std::lock_guard lock(mutex_);
  std::weak_ptr<Object>& entry = objects_[key];
  if (Reference known = entry.lock()) return known;
  entry = fresh;
  return fresh;
}

bool RetainedObjects::put_off(Key key, const Destruction& destruction) {
  if (!filter_.may_hold(key.second)) return false;
  Reference object;  // Before the lock, as above.
  const std::lock_guard lock(mutex_);
  const auto found = objects_.find(key);
  if (found != objects_.end()) object = found->second.lock();
  if (!object) return false;
  object->destruction = destruction;
  ++object->calls;
  return true;
}

}  // namespace shadermend::layer
