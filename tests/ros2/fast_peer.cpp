// A small robot whose transport is Fast DDS and whose serialiser is Fast CDR: nothing in it is
// Fovea's. It publishes a laser, odometry, tf and a camera, and prints what it is sent.
//
//     test_fast_peer humble | jazzy | exclusive | deadline
//
// humble takes Twist, and jazzy TwistStamped; each lists its node as that release does. The last
// two are humble with a QoS that does not fit: on the laser, and on the base.
#include <fastcdr/Cdr.h>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thread>

using namespace eprosima::fastdds::dds;
using eprosima::fastcdr::Cdr;
namespace rtps = eprosima::fastrtps::rtps;

namespace {

// A sample is the code that writes or reads its fields.
using Fields = std::function<void(Cdr &)>;

const uint32_t largest_message = 1 << 20, width = 320, height = 240;

class Message : public TopicDataType {
  public:
    explicit Message(const std::string &name) {
        setName(name.c_str());
        m_typeSize = 4;
        m_isGetKeyDefined = false;
    }
    bool serialize(void *fields, rtps::SerializedPayload_t *payload) override {
        eprosima::fastcdr::FastBuffer buffer(reinterpret_cast<char *>(payload->data),
                                             payload->max_size);
        Cdr cdr(buffer, Cdr::DEFAULT_ENDIAN, Cdr::DDS_CDR);
        cdr.serialize_encapsulation();
        (*static_cast<Fields *>(fields))(cdr);
        payload->encapsulation = cdr.endianness() == Cdr::BIG_ENDIANNESS ? CDR_BE : CDR_LE;
        payload->length = static_cast<uint32_t>(cdr.getSerializedDataLength());
        return true;
    }
    bool deserialize(rtps::SerializedPayload_t *payload, void *fields) override {
        eprosima::fastcdr::FastBuffer buffer(reinterpret_cast<char *>(payload->data),
                                             payload->length);
        Cdr cdr(buffer, Cdr::DEFAULT_ENDIAN, Cdr::DDS_CDR);
        cdr.read_encapsulation();
        (*static_cast<Fields *>(fields))(cdr);
        return true;
    }
    std::function<uint32_t()> getSerializedSizeProvider(void *) override {
        return [] { return largest_message; };
    }
    void *createData() override {
        return new Fields;
    }
    void deleteData(void *fields) override {
        delete static_cast<Fields *>(fields);
    }
    bool getKey(void *, rtps::InstanceHandle_t *, bool) override {
        return false;
    }
};

DomainParticipant *participant;

// Loopback alone: no multicast, and no shared memory, which a network namespace does not confine.
void join() {
    DomainParticipantQos qos;
    qos.transport().use_builtin_transports = false;
    qos.transport().user_transports.push_back(
        std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>());
    rtps::Locator_t loopback;
    rtps::IPLocator::setIPv4(loopback, 127, 0, 0, 1);
    qos.wire_protocol().builtin.metatrafficUnicastLocatorList.push_back(loopback);
    qos.wire_protocol().builtin.initialPeersList.push_back(loopback);
    participant = DomainParticipantFactory::get_instance()->create_participant(0, qos);
}

Topic *topic(const std::string &name, const std::string &package, const std::string &type) {
    if (Topic *known = dynamic_cast<Topic *>(participant->lookup_topicdescription(name)))
        return known;
    std::string full = package + "::msg::dds_::" + type + "_";
    if (participant->find_type(full).empty())
        TypeSupport(new Message(full)).register_type(participant);
    return participant->create_topic(name, full, TOPIC_QOS_DEFAULT);
}

enum Service { BEST_EFFORT, RELIABLE, LATCHED };

template <class Qos> Qos ros_qos(Service service) {
    Qos qos;
    qos.reliability().kind =
        service == BEST_EFFORT ? BEST_EFFORT_RELIABILITY_QOS : RELIABLE_RELIABILITY_QOS;
    qos.durability().kind =
        service == LATCHED ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
    qos.history().depth = 5;
    qos.endpoint().history_memory_policy = rtps::DYNAMIC_REUSABLE_MEMORY_MODE;
    qos.data_sharing().off();
    return qos;
}

DataWriter *advertise(Topic *where, Service service, bool exclusive = false) {
    auto qos = ros_qos<DataWriterQos>(service);
    if (exclusive) qos.ownership().kind = EXCLUSIVE_OWNERSHIP_QOS;
    return participant->create_publisher(PUBLISHER_QOS_DEFAULT)->create_datawriter(where, qos);
}

DataReader *subscribe(Topic *where, Service service, bool deadline = false) {
    auto qos = ros_qos<DataReaderQos>(service);
    if (deadline) qos.deadline().period = {1, 0};
    return participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT)->create_datareader(where, qos);
}

void write(DataWriter *writer, Fields fields) {
    writer->write(&fields);
}

void read_all(DataReader *reader, Fields fields) {
    SampleInfo info;
    while (reader->take_next_sample(&fields, &info) == ReturnCode_t::RETCODE_OK) {
    }
}

template <class T> T next(Cdr &cdr) {
    T value;
    cdr >> value;
    return value;
}

// The robot's clock starts at 1000 s, and so is nowhere near the computer's.
double now() {
    static const auto start = std::chrono::steady_clock::now();
    return 1000 + std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void put_header(Cdr &cdr, double time, const std::string &frame) {
    cdr << static_cast<int32_t>(time) << static_cast<uint32_t>(std::fmod(time, 1) * 1e9) << frame;
}

std::string get_header(Cdr &cdr, double *time) {
    *time = next<int32_t>(cdr);
    *time += next<uint32_t>(cdr) * 1e-9;
    return next<std::string>(cdr);
}

void put_pose(Cdr &cdr, double x, double y, double z) {
    cdr << x << y << z << 0.0 << 0.0 << 0.0 << 1.0;
}

void put_mounts(Cdr &cdr) {
    cdr << uint32_t{2};
    for (std::string frame : {"laser", "camera_link"}) {
        put_header(cdr, 0, "base_link");
        cdr << frame;
        put_pose(cdr, 0.125, 0, 0.25);
    }
}

void put_odometry(Cdr &cdr, double time) {
    put_header(cdr, time, "odom");
    cdr << std::string("base_link");
    put_pose(cdr, 1.5, -2.5, 0);
    cdr << std::array<double, 36>{} << std::array<double, 6>{} << std::array<double, 36>{};
}

// A round room, of radius 2.
void put_scan(Cdr &cdr, double time) {
    const float step = static_cast<float>(M_PI / 180);
    put_header(cdr, time, "laser");
    cdr << 0.0f << 359 * step << step << 0.0f << 0.1f << 0.12f << 3.5f;
    cdr << std::vector<float>(360, 2) << std::vector<float>();
}

// Red is the column, and green the row.
void put_image(Cdr &cdr, double time) {
    std::vector<uint8_t> pixels;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            pixels.insert(pixels.end(), {7, static_cast<uint8_t>(y), static_cast<uint8_t>(x)});
    put_header(cdr, time, "camera_link");
    cdr << height << width << std::string("bgr8") << uint8_t{0} << 3 * width << pixels;
}

void put_node(Cdr &cdr, size_t id_bytes) {
    std::vector<uint8_t> id(id_bytes);
    std::copy_n(participant->guid().guidPrefix.value, 12, id.begin());
    std::copy_n(participant->guid().entityId.value, 4, id.begin() + 12);
    cdr.serializeArray(id.data(), id.size());
    cdr << uint32_t{1} << std::string("/") << std::string("fast_peer") << uint32_t{0}
        << uint32_t{0};
}

void print_nodes(Cdr &cdr, size_t id_bytes) {
    cdr.jump(id_bytes);
    for (auto nodes = next<uint32_t>(cdr); nodes > 0; nodes--) {
        auto space = next<std::string>(cdr), name = next<std::string>(cdr);
        auto readers = next<uint32_t>(cdr);
        cdr.jump(readers * id_bytes);
        auto writers = next<uint32_t>(cdr);
        cdr.jump(writers * id_bytes);
        printf("node %s%s%s\n", space.c_str(), name.c_str(),
               readers && writers ? " with topics" : "");
    }
}

void print_velocity(Cdr &cdr, bool stamped) {
    double time = now();
    if (stamped) get_header(cdr, &time);
    auto twist = next<std::array<double, 6>>(cdr);
    printf("velocity %.3f %.3f %s\n", twist[0], twist[5],
           std::fabs(time - now()) < 100 ? "on time" : "by another clock");
}

void print_map(Cdr &cdr) {
    double time;
    std::string frame = get_header(cdr, &time);
    next<std::array<uint32_t, 2>>(cdr);
    auto resolution = next<float>(cdr);
    auto size = next<std::array<uint32_t, 2>>(cdr);
    next<std::array<double, 7>>(cdr);
    auto cells = next<std::vector<int8_t>>(cdr);
    if (cells.size() == size[0] * size[1] && std::count(cells.begin(), cells.end(), 100) > 100)
        printf("walls in %s at %.2f\n", frame.c_str(), resolution);
}

} // namespace

int main(int count, char **words) {
    const std::string mode = count > 1 ? words[1] : "humble";
    const bool jazzy = mode == "jazzy";
    const size_t id_bytes = jazzy ? 16 : 24;
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    join();
    auto *roster = topic("ros_discovery_info", "rmw_dds_common", "ParticipantEntitiesInfo");
    auto *nodes = subscribe(roster, LATCHED);
    write(advertise(roster, LATCHED), [&](Cdr &cdr) { put_node(cdr, id_bytes); });
    write(advertise(topic("rt/tf_static", "tf2_msgs", "TFMessage"), LATCHED), put_mounts);
    auto *images = advertise(topic("rt/camera/image_raw", "sensor_msgs", "Image"), RELIABLE);
    auto *odometry = advertise(topic("rt/odom", "nav_msgs", "Odometry"), RELIABLE);
    auto *scans =
        advertise(topic("rt/scan", "sensor_msgs", "LaserScan"), BEST_EFFORT, mode == "exclusive");
    auto *maps = subscribe(topic("rt/map", "nav_msgs", "OccupancyGrid"), LATCHED);
    auto *commands =
        subscribe(topic("rt/cmd_vel", "geometry_msgs", jazzy ? "TwistStamped" : "Twist"), RELIABLE,
                  mode == "deadline");
    puts("ready");
    for (int tick = 0;; tick++) {
        double time = now();
        write(odometry, [&](Cdr &cdr) { put_odometry(cdr, time); });
        write(scans, [&](Cdr &cdr) { put_scan(cdr, time); });
        if (tick % 4 == 0) write(images, [&](Cdr &cdr) { put_image(cdr, time); });
        read_all(nodes, [&](Cdr &cdr) { print_nodes(cdr, id_bytes); });
        read_all(commands, [&](Cdr &cdr) { print_velocity(cdr, jazzy); });
        read_all(maps, print_map);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}
