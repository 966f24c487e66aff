// threads FILE   Several threads pose one model at once, and must all get what one gets alone.
#include <rig.h>

#include <future>
#include <vector>

static std::vector<float> played(const RigModel* model) {
    std::vector<float> all;
    RigPose* pose = rig_pose_create(model);
    for (int frame = 0; frame < 200; frame++) {
        rig_pose_sample(pose, frame / 50 % model->clip_count, frame / 60.0, true);
        rig_pose_update(pose);
        size_t count = 3 * static_cast<size_t>(model->primitives[model->draws[0].primitive].vertex_count);
        all.resize(all.size() + count);
        rig_pose_skin(&all[all.size() - count], nullptr, nullptr, pose, 0);
    }
    rig_pose_free(pose);
    return all;
}

int main(int count, char** arguments) {
    const RigModel* model = count == 2 ? rig_load_file(arguments[1], nullptr, nullptr) : nullptr;
    if (!model) return 2;
    std::vector<float> alone = played(model);
    std::vector<std::future<std::vector<float>>> threads;
    for (int i = 0; i < 8; i++) threads.push_back(std::async(std::launch::async, played, model));
    bool same = true;
    for (auto& each : threads) same &= each.get() == alone;
    rig_free(model);
    return same ? 0 : 1;
}
