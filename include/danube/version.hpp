// The version of danube, and the version of ViennaCL whose interface it offers.
#pragma once

#define DANUBE_MAJOR_VERSION 0
#define DANUBE_MINOR_VERSION 1
#define DANUBE_PATCH_VERSION 0
#define DANUBE_VERSION_STRING "0.1.0"

#define VIENNACL_MAJOR_VERSION 1
#define VIENNACL_MINOR_VERSION 7
#define VIENNACL_PATCH_VERSION 1
