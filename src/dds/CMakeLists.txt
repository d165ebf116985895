# Only the module in cyclone/ needs a DDS library. Without it, joining the network fails cleanly.
option(FOVEA_ROS2 "Join ROS 2 networks, which needs Cyclone DDS" ON)
fovea_part(dds)
if(FOVEA_ROS2)
  target_compile_definitions(fovea_internal INTERFACE FV_HAVE_ROS2)
else()
  set(FOVEA_PARTS_OFF ${FOVEA_PARTS_OFF} ros2 PARENT_SCOPE)
endif()
