import { MemoryStorage } from "../../src/storage/memory.ts";
import { storageContract } from "./contract.ts";

storageContract(() => new MemoryStorage());
