// Shows how LLVM decodes AMDGPU bytes. Usage: probe CPU FEATURES, with one string of hex digits on each input line.
// Each answer is a line of tab-separated columns: size, text, LLVM's name, the number of results, then each operand
// as REGISTER-OR-NUMBER/TYPE. It is empty if the bytes do not decode.
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"

#include <iostream>

using namespace llvm;

extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTargetMC();
extern "C" void LLVMInitializeAMDGPUDisassembler();

static void print_operands(const MCInst &instruction, const MCInstrDesc &description, const MCRegisterInfo &registers)
{
    for (unsigned i = 0; i < instruction.getNumOperands() && i < description.getNumOperands(); i++) {
        const MCOperand &operand = instruction.getOperand(i);
        outs() << '\t';
        if (operand.isReg())
            outs() << registers.getName(operand.getReg());
        else if (operand.isImm())
            outs() << operand.getImm();
        outs() << '/' << unsigned(description.operands()[i].OperandType);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    Triple triple("amdgcn");
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    MCRegisterInfo *registers = target->createMCRegInfo(triple);
    MCAsmInfo *syntax = target->createMCAsmInfo(*registers, triple, MCTargetOptions());
    MCSubtargetInfo *subtarget = target->createMCSubtargetInfo(triple, argv[1], argv[2]);
    MCInstrInfo *instructions = target->createMCInstrInfo();
    MCContext context(triple, syntax, registers, subtarget);
    MCDisassembler *disassembler = target->createMCDisassembler(*subtarget, context);
    MCInstPrinter *printer = target->createMCInstPrinter(triple, 0, *syntax, *instructions, *registers);

    for (std::string line; std::getline(std::cin, line); (outs() << '\n').flush()) {
        std::string bytes = fromHex(line), text;
        MCInst instruction;
        uint64_t size = 0;
        if (disassembler->getInstruction(instruction, size, arrayRefFromStringRef(bytes), 0, nulls()) !=
            MCDisassembler::Success)
            continue;
        raw_string_ostream stream(text);
        printer->printInst(&instruction, 0, "", *subtarget, stream);
        const MCInstrDesc &description = instructions->get(instruction.getOpcode());
        outs() << size << '\t' << StringRef(text).trim() << '\t' << instructions->getName(instruction.getOpcode())
               << '\t' << description.getNumDefs();
        print_operands(instruction, description, *registers);
    }
}
